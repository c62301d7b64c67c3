package client

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/refusal"
)

// URL is where an etcd member listens, or is to be reached.
type URL struct {
	// Secure is true for https.
	Secure bool
	machine.Address
}

func (u URL) String() string {
	if u.Secure {
		return "https://" + u.Address.String()
	}
	return "http://" + u.Address.String()
}

// URLs is a sorted list of URLs. It is a flag's value too.
type URLs []URL

// ParseURLs reads URLs with commas between them. The errors are etcd's.
func ParseURLs(text string) (urls URLs, err error) {
	for raw := range strings.SplitSeq(text, ",") {
		raw = strings.TrimSpace(raw)
		parsed, err := url.Parse(raw)
		switch {
		case err != nil:
			return nil, err
		case parsed.Scheme == "unix" || parsed.Scheme == "unixs":
			return nil, refusal.Errorf("%s is a Unix socket, which Raftarium does not model; use http://", raw)
		case parsed.Scheme != "http" && parsed.Scheme != "https":
			return nil, fmt.Errorf("URL scheme must be http, https, unix, or unixs: %s", raw)
		case parsed.Port() == "":
			return nil, fmt.Errorf(`URL address does not have the form "host:port": %s`, raw)
		case parsed.Path != "":
			return nil, fmt.Errorf("URL must not contain a path: %s", raw)
		}
		urls = append(urls, URL{parsed.Scheme == "https", machine.Address{Host: parsed.Hostname(), Port: parsed.Port()}})
	}
	return urls.sorted(), nil
}

func (urls URLs) sorted() URLs {
	slices.SortFunc(urls, func(a, b URL) int { return strings.Compare(a.String(), b.String()) })
	return urls
}

// Strings returns each URL as text.
func (urls URLs) Strings() []string {
	texts := make([]string, len(urls))
	for i, u := range urls {
		texts[i] = u.String()
	}
	return texts
}

func (urls URLs) String() string { return strings.Join(urls.Strings(), ",") }

// Set replaces the list, and drops any URL that is given twice.
func (urls *URLs) Set(text string) (err error) {
	*urls = nil
	if text != "" {
		*urls, err = ParseURLs(text)
		*urls = slices.Compact(*urls)
	}
	return err
}

// Resolved replaces localhost by its address.
func (urls URLs) Resolved() (resolved URLs) {
	for _, u := range urls {
		resolved = append(resolved, URL{u.Secure, u.Resolved()})
	}
	return resolved
}

// Match reports whether two lists lead to the same places, which etcd decides by resolving their names.
// It does not resolve localhost, so that is not 127.0.0.1. The error says how they differ, in its words.
func (urls URLs) Match(other URLs, network *machine.Network) error {
	if len(urls) != len(other) {
		return fmt.Errorf("len(%q) != len(%q)", urls.Strings(), other.Strings())
	}
	for _, u := range urls {
		same := func(o URL) bool { return u.Secure == o.Secure && network.SamePlace(u.Address, o.Address) }
		if !slices.ContainsFunc(other, same) {
			return fmt.Errorf("resolved urls: %q != %q", u.String(), other[0].String())
		}
	}
	return nil
}
