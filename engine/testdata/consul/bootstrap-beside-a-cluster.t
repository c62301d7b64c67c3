# A wiped server is bootstrapped by hand. Its log forks, but the others lose nothing.
$ sim cluster consul; consul kv put a 1; sim crash s3; sim wipe s3; sim start s3 --bootstrap; sleep 1
Success! Data written to: a
$ sim check | cut -d: -f2
 log
