larder_tests()
