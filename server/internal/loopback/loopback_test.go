package loopback

import "testing"

func TestIsAuthority(t *testing.T) {
	for authority, want := range map[string]bool{
		"localhost": true, "localhost:80": true, "127.0.0.1:2379": true, "127.8.0.1": true,
		"[::1]": true, "[::1]:2379": true,
		"": false, ":80": false, "0.0.0.0:80": false, "10.0.0.1": false, "[::]:80": false,
		"localhost.example.test": false, "127.0.0.1.example.test:80": false,
	} {
		if got := IsAuthority(authority); got != want {
			t.Errorf("%q: got %v", authority, got)
		}
	}
}
