# These are the words of the real program.
$ sim cluster consul --members s1; consul kv put empty >/dev/null; consul kv put tabs "$(printf 'a\tb')" >/dev/null
$ consul kv get -detailed empty | grep -c '^Value$'; consul kv get -detailed tabs | tail -1
1
Value            a      b
$ for text in '[1]' '"x"' '[{"key":1}]' '[{"key":"a","flags":-1}]' nope; do echo "$text" | consul kv import -; done
Cannot unmarshal data: json: cannot unmarshal number into Go value of type impexp.Entry
Cannot unmarshal data: json: cannot unmarshal string into Go value of type []*impexp.Entry
Cannot unmarshal data: json: cannot unmarshal number into Go struct field Entry.key of type string
Cannot unmarshal data: json: cannot unmarshal number -1 into Go struct field Entry.flags of type uint64
Cannot unmarshal data: invalid character 'o' in literal null (expecting 'u')
[1]
$ : >none; echo hi >short; echo 'only some words' >words; consul snapshot save whole >/dev/null; head -c 60 whole >part
$ for file in none short words part; do consul snapshot inspect $file; done
Error verifying snapshot: failed to decompress snapshot: EOF
Error verifying snapshot: failed to decompress snapshot: unexpected EOF
Error verifying snapshot: failed to decompress snapshot: gzip: invalid header
Error verifying snapshot: failed to read snapshot file: failed reading snapshot: unexpected EOF
[1]
$ consul snapshot restore part
Error restoring snapshot: Unexpected response code: 500 (failed to read snapshot file: failed reading snapshot: unexpected EOF)
[1]
