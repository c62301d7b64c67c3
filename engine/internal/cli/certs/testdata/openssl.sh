# Each line runs in the simulated shell and in bash with the real openssl, in one folder from first to last.
openssl genrsa -out ca.key 2048; openssl ecparam -genkey -name prime256v1 -out e.key; openssl genpkey -quiet -algorithm ed25519 -out d.key
openssl req -x509 -new -key ca.key -subj /O=x/CN=ca -days 30 -set_serial 7 -out ca.crt; openssl x509 -in ca.crt -noout -text
openssl req -x509 -key e.key -subj /CN=other -out other.crt; openssl x509 -noout -subject -issuer <other.crt
openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -keyout s.key -subj '/CN=s/O=system:masters/OU=a, b\/c' -addext 'subjectAltName=IP:10.0.0.1,DNS:a,IP:::1,DNS:10.0.0.9' -out s.csr
openssl req -in s.csr -noout -text -subject
openssl req -in s.csr -noout -verify
openssl req -new -key d.key -subj /CN=d -noout -text
printf 'subjectAltName=IP:127.0.0.1,DNS:*.b.c\nextendedKeyUsage=serverAuth\nkeyUsage=critical,keyEncipherment,digitalSignature\nbasicConstraints=CA:FALSE\n' >l.ext
echo 0123456789ABCDEF01FF >ca.srl; openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days 30 -extfile l.ext -out s.crt -sha256; cat ca.srl
openssl x509 -in s.crt -noout -text
openssl x509 -in s.crt -noout -issuer -dates -subject -serial -ext subjectAltName,keyUsage -checkend 10
openssl x509 -in s.crt -noout -enddate -checkend 2678400
openssl x509 -in s.crt -noout -checkhost a.b.c -checkip 10.0.0.1
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -days -1 -out old.crt
openssl x509 -in old.crt -noout -text
openssl x509 -in old.crt -checkend 0 -subject
openssl x509 -in old.crt -noout -ext subjectAltName
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -copy_extensions copy 2>/dev/null | openssl x509 -noout -ext subjectAltName -checkip 10.0.0.9
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -extfile <(echo subjectAltName=DNS:z) 2>/dev/null | openssl x509 -noout -ext subjectAltName
openssl x509 -in s.crt -CA other.crt -CAkey e.key 2>&1 | grep self-signed
openssl x509 -in ca.crt -signkey ca.key -days 400 | openssl x509 -noout -issuer -enddate -ext basicConstraints
printf '[ req ]\nprompt = no\ndistinguished_name = dn\nreq_extensions = v3 # a comment\n[ dn ]\n0.O = a\n1.O = b\ncommonName = ${ENV::WHO}\n[ v3 ]\nsubjectAltName = @alt\n[alt]\nDNS.1 = m1\nIP.1 = 10.0.0.1\n' >r.cnf
WHO=m1 openssl req -new -key e.key -config r.cnf -out r.csr; openssl req -in r.csr -noout -text
openssl req -new -key e.key -config r.cnf
WHO=m1 openssl x509 -req -in r.csr -CA ca.crt -CAkey ca.key -extfile r.cnf -extensions v3 -noout -ext subjectAltName
openssl x509 -req -in r.csr -signkey e.key -out v1.crt; openssl x509 -req -in s.csr -CA v1.crt -CAkey e.key -out d.crt; openssl verify -CAfile v1.crt d.crt
openssl verify -CAfile ca.crt s.crt
openssl verify -CAfile ca.crt old.crt no.crt
openssl verify -CAfile other.crt s.crt ca.crt
openssl verify -CAfile ca.crt -purpose sslclient s.crt
openssl verify -CAfile ca.crt -verify_hostname x.b.c -verify_ip 10.0.0.1 s.crt
openssl req -new -key e.key -subj /CN=middle -CA ca.crt -CAkey ca.key -out middle.crt; openssl x509 -req -in s.csr -CA middle.crt -CAkey e.key -out deep.crt
openssl verify -CAfile ca.crt -untrusted middle.crt deep.crt; cat middle.crt ca.crt >both.crt; openssl verify -CAfile both.crt deep.crt
openssl verify -CAfile middle.crt deep.crt
openssl verify -CAfile ca.crt deep.crt
openssl verify -CAfile no.crt s.crt
openssl x509 -in no.crt
openssl x509 -in s.key
openssl x509 -days
openssl x509 -days x
openssl x509 extra
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -days -2
openssl x509 -req -in s.csr -CA ca.crt -CAkey s.key
openssl x509 -req -in s.csr -CA ca.crt
openssl x509 -req -in s.csr -CA ca.crt -CAkey no.key
openssl x509 -req -in s.csr -CA no.crt -CAkey ca.key
openssl x509 -req -in s.csr
openssl x509 -req -in s.crt -CA ca.crt -CAkey ca.key
openssl x509 -req -in no.csr -CA ca.crt -CAkey ca.key
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -extfile no.ext
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -extfile l.ext -extensions v3
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -extfile <(echo subjectAltName=IP:zz)
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -out no/z
openssl x509 -req -in s.csr -CA ca.crt -CAkey ca.key -copy_extensions zz
openssl req -new -key no.key -subj /CN=a
openssl req -new -key s.key -subj CN=a
openssl req -new -key s.key -subj /ZZ=a/CN=/O=b -days 3 -out z
openssl req -x509 -key s.key -subj /CN=a -days -1
openssl req -new -key s.key -config no.cnf
openssl req -new -key s.key -subj /CN=a -addext subjectAltName=zz
openssl req -newkey ec -nodes -subj /CN=a
openssl genrsa -out no/z
