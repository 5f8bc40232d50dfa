cmake_minimum_required(VERSION 3.20)
project(MarketDrops CXX)

find_package(Braid 0.1 REQUIRED)
braid_add_plugin(drops drops.cpp)
