#pragma once

// The body of the program. It knows nothing of larder.

#include <soci/soci.h>

#include <iostream>
#include <string>
#include <vector>

inline void print_stock(soci::session& sql) {
  const soci::rowset<soci::row> items =
      (sql.prepare << "select name, stock from items order by name");
  for (const soci::row& item : items) {
    std::cout << item.get<std::string>("name") << ": " << item.get<int>("stock") << '\n';
  }
}

inline void run_shop(soci::session& sql) {
  sql << "create table items (name text primary key, stock integer not null)";
  std::vector<std::string> names{"flour", "honey", "salt"};
  std::vector<int> stocks{12, 3, 40};
  sql << "insert into items values (:name, :stock)", soci::use(names), soci::use(stocks);
  print_stock(sql);
  print_stock(sql);  // A hit.

  std::string name;
  int stock = 0;
  soci::statement look_up = (sql.prepare << "select stock from items where name = :name",
                             soci::into(stock), soci::use(name));
  const auto print_each = [&] {
    for (const std::string& each : names) {
      name = each;
      look_up.execute(true);
      std::cout << stock << " of " << name << " left\n";
    }
  };
  print_each();

  soci::transaction sale{sql};
  sql << "update items set stock = stock - 1 where name = 'honey'";
  sale.commit();
  print_each();  // Only honey is read again.
  print_stock(sql);
}
