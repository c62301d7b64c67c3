package curl

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/refusal"
)

var (
	errBadURL = fail(statusBadURL, "URL using bad/illegal format or missing URL")

	schemePattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)
	// globPattern allows for the brackets round an IPv6 address.
	globPattern  = regexp.MustCompile(`[{}]|\[[^\]:]`)
	defaultPorts = map[string]string{"http": "80", "https": "443"}
)

// locate reads a URL from the command line.
func (o *options) locate(address string) (*url.URL, error) {
	if globPattern.MatchString(address) && !o.takesURLsLiterally {
		return nil, refusal.Errorf("patterns in a URL are not modelled: %s; use a loop, or -g to send it as it is", address)
	}
	if !schemePattern.MatchString(address) {
		address = "http://" + address
	}
	location, err := url.Parse(address)
	if err != nil || location.Hostname() == "" || strings.Contains(address, " ") {
		return nil, errBadURL
	}
	if _, err := strconv.ParseUint(cmp.Or(location.Port(), "0"), 10, 16); err != nil {
		return nil, errBadURL
	}
	if defaultPorts[location.Scheme] == "" {
		return nil, fail(statusProtocol, "Protocol %q not supported or disabled in libcurl", location.Scheme)
	}
	// This drops the dots from the path.
	location = location.ResolveReference(&url.URL{RawQuery: location.RawQuery})
	location.Path = cmp.Or(location.Path, "/")
	if o.uploadFile != "" && o.uploadFile != "-" && strings.HasSuffix(location.Path, "/") {
		location.Path += path.Base(o.uploadFile)
	}
	if o.dataInQuery && o.data != nil {
		location.RawQuery = strings.TrimPrefix(location.RawQuery+"&"+o.data.String(), "&")
	}
	return location, nil
}

func serverOf(location *url.URL) client.URL {
	port := cmp.Or(location.Port(), defaultPorts[location.Scheme])
	return client.URL{Secure: location.Scheme == "https", Address: machine.Address{Host: location.Hostname(), Port: port}}
}

// newRequest makes the request for a location. A redirect may have dropped its body.
func (o *options) newRequest(location *url.URL, keepsBody bool) client.HTTPRequest {
	request := client.HTTPRequest{Method: "GET", Path: location.Path, Query: location.Query(), RawQuery: location.RawQuery}
	hasBody := o.data != nil && !o.dataInQuery && keepsBody
	switch {
	case o.uploadFile != "":
		request.Method, request.Body = "PUT", o.data.String()
	case hasBody:
		request.Method, request.Body = "POST", o.data.String()
	case o.headOnly:
		request.Method = "HEAD"
	}
	request.Method = cmp.Or(o.method, request.Method)

	o.addOwn(&request.Header, "Host", location.Host)
	o.addOwn(&request.Header, "Authorization", o.authorization(location))
	o.addOwn(&request.Header, "User-Agent", o.agent)
	if o.isJSON {
		o.addOwn(&request.Header, "Content-Type", client.JSON)
		o.addOwn(&request.Header, "Accept", client.JSON)
	}
	o.addOwn(&request.Header, "Accept", "*/*")
	for _, line := range o.headers {
		// A header with no value only takes away one of curl's own.
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(value) != "" {
			request.Header.Add(name, strings.TrimSpace(value))
		}
	}
	if hasBody {
		o.addOwn(&request.Header, "Content-Length", strconv.Itoa(len(request.Body)))
	}
	if hasBody && o.uploadFile == "" {
		o.addOwn(&request.Header, "Content-Type", "application/x-www-form-urlencoded")
	}
	return request
}

// addOwn adds a field, unless the header or the command line has one of that name.
func (o *options) addOwn(header *client.HTTPHeader, name, value string) {
	isGiven := slices.ContainsFunc(o.headers, func(line string) bool {
		given, _, hasColon := strings.Cut(line, ":")
		return hasColon && strings.EqualFold(given, name)
	})
	if !isGiven && value != "" && header.Get(name) == "" {
		header.Add(name, value)
	}
}

func (o *options) authorization(location *url.URL) string {
	user := o.user
	if password, _ := location.User.Password(); user == "" && location.User != nil {
		user = location.User.Username() + ":" + password
	}
	switch {
	case o.bearer != "":
		return "Bearer " + o.bearer
	case user != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(user))
	default:
		return ""
	}
}
