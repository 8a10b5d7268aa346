find_package(rapidcheck REQUIRED)
larder_tests(rapidcheck)
