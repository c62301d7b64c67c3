// Package clienttest has only tests, which run real clients against a real `raftarium up`. They take real time, so
// they run only if RAFTARIUM_BIN names the program, as it does in `make test-clients`.
package clienttest
