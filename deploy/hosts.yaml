# A hosts file to copy and fill in. docs/cluster.md explains every key.
#
#   braid run linear-road input=cars.csv hosts=my-hosts.yaml --out run

hosts:
  - node1
  - alice@node2
  - {name: disks, address: 192.0.2.7, slots: 8, braid: /opt/braid, data: /ssd/braid}

# Stages and databases that are not named here spread over all the hosts.
place:
  history: disks

network:
  ports: 40000-40999
