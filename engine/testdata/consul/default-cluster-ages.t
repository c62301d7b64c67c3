# The default datacenter is as old as the run, so after a sleep its first election is over.
$ sleep 10; timeout 1 consul kv put a 1
Success! Data written to: a
