package httpapi

import (
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

var errMissingKey = badRequest("Missing key name")

func (e *exchange) readKeys() (any, error) {
	options, err := e.readOptions()
	if err != nil {
		return nil, err
	}
	namesOnly := e.Query.Has("keys")
	recurse := namesOnly || e.Query.Has("recurse")
	if e.name == "" && !recurse {
		return nil, errMissingKey
	}
	listing, err := call[client.Listing](e, client.ReadRequest{Query: options.Query, Key: e.name, Recurse: recurse})
	if err != nil {
		return nil, err
	}
	e.setMeta(listing.Meta)
	switch {
	case len(listing.Pairs) == 0 && (e.name != "" || !namesOnly):
		e.status = client.StatusNotFound
		return nil, nil
	case namesOnly:
		return e.keyNames(listing.Pairs), nil
	case e.Query.Has("raw") && !recurse:
		return e.rawValue(listing.Pairs[0].Value), nil
	case sizeOf(listing.Pairs...) > maxAnswerBytes:
		return nil, errAnswerTooBig
	default:
		return listing.Pairs, nil
	}
}

func sizeOf(pairs ...consuldb.Pair) (size int) {
	for _, pair := range pairs {
		size += len(pair.Key) + len(pair.Value)
	}
	return size
}

// keyNames ends each key at the first separator after the prefix.
func (e *exchange) keyNames(pairs []consuldb.Pair) []string {
	separator := e.Query.Get("seperator") //nolint:misspell // Consul's first releases spelt it so.
	if e.Query.Has("separator") {
		separator = e.Query.Get("separator")
	}
	return slices.Compact(each(pairs, func(pair consuldb.Pair) string {
		if at := strings.Index(pair.Key[len(e.name):], separator); at >= 0 && separator != "" {
			return pair.Key[:len(e.name)+at+len(separator)]
		}
		return pair.Key
	}))
}

// rawValue tells binary data from text as Go's server does. It never calls a value HTML, which a browser would run.
func (e *exchange) rawValue(value []byte) verbatim {
	const sniffedBytes = 512
	isBinary := func(c byte) bool { return c < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", rune(c)) }
	if slices.ContainsFunc(value[:min(len(value), sniffedBytes)], isBinary) {
		e.responseHeader.Add("Content-Type", "application/octet-stream")
	}
	e.responseHeader.Add("Content-Length", strconv.Itoa(len(value)))
	return verbatim(value)
}

func (e *exchange) putKey() (any, error) {
	// Consul checks the options of a read at every method of this route.
	if _, err := e.readOptions(); err != nil {
		return nil, err
	}
	if e.name == "" {
		return nil, errMissingKey
	}
	if err := e.checkAtMostOneOf("cas", "acquire", "release"); err != nil {
		return nil, err
	}
	write := client.Write{Key: e.name, Value: []byte(e.Body)}
	write.Acquire, write.Release = e.Query.Get("acquire"), e.Query.Get("release")
	switch {
	case e.Query.Has("acquire") && write.Acquire == "":
		write.Sessionless = consuldb.Lock
	case e.Query.Has("release") && write.Release == "":
		write.Sessionless = consuldb.Unlock
	}
	flags, err := e.number("flags")
	if err != nil {
		return nil, err
	}
	if flags != nil {
		write.Flags = *flags
	}
	return e.writeKey(write)
}

func (e *exchange) deleteKeys() (any, error) {
	if _, err := e.readOptions(); err != nil {
		return nil, err
	}
	if err := e.checkAtMostOneOf("recurse", "cas"); err != nil {
		return nil, err
	}
	write := client.Write{Key: e.name, Delete: true, Recurse: e.Query.Has("recurse")}
	if e.name == "" && !write.Recurse {
		return nil, errMissingKey
	}
	return e.writeKey(write)
}

func (e *exchange) writeKey(write client.Write) (_ any, err error) {
	if write.CAS, err = e.number("cas"); err != nil {
		return nil, err
	}
	return call[bool](e, client.WriteRequest{Query: e.destination(), Write: write})
}

// number returns nil for a parameter that is not given.
func (e *exchange) number(parameter string) (*uint64, error) {
	if !e.Query.Has(parameter) {
		return nil, nil
	}
	number, err := strconv.ParseUint(e.Query.Get(parameter), 10, 64)
	return &number, err
}

func (e *exchange) checkAtMostOneOf(parameters ...string) error {
	given := slices.DeleteFunc(parameters, func(name string) bool { return !e.Query.Has(name) })
	if len(given) > 1 {
		return badRequest("Conflicting flags: %s", e.Query.Encode())
	}
	return nil
}
