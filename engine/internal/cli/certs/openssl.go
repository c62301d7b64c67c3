// Package certs is the programs that make and read certificates: openssl and kubeadm, as far as runbooks use
// them for etcd. What they write are the files of package pki.
package certs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// Programs returns openssl and kubeadm.
func Programs() map[string]shell.Program {
	return map[string]shell.Program{
		"openssl": {Summary: "make, read and verify certificates, with no cryptography", Run: runOpenSSL},
		"kubeadm": {Summary: "check, renew and make etcd's certificates", Run: runKubeadm},
	}
}

// digests are the options that choose a hash, which changes nothing here.
const digests = " sha256 sha384 sha512"

// opensslCommand is one of openssl's commands.
type opensslCommand struct {
	run func(*openssl) error
	// options lists those that are modelled. One that takes a value ends in "=".
	options       string
	takesOperands bool
}

var opensslCommands = map[string]opensslCommand{
	"genrsa":  {run: (*openssl).genrsa, options: "out= traditional f4 F4 verbose", takesOperands: true},
	"ecparam": {run: (*openssl).ecparam, options: "out= name= genkey noout"},
	"genpkey": {run: (*openssl).genpkey, options: "out= algorithm= pkeyopt= quiet"},
	"req": {run: (*openssl).req, options: "in= out= new x509 newkey= pkeyopt= key= keyout= nodes noenc subj= addext= " +
		"config= extensions= reqexts= days= set_serial= CA= CAkey= copy_extensions= batch utf8 " +
		"noout text subject verify" + digests},
	"x509": {run: (*openssl).x509, options: "in= out= req CA= CAkey= CAcreateserial CAserial= set_serial= key= signkey= " +
		"days= extfile= extensions= copy_extensions= " +
		"noout text dates startdate enddate subject issuer serial ext= checkend= checkhost= checkip=" + digests},
	"verify": {run: (*openssl).verify, takesOperands: true,
		options: "CAfile= trusted= untrusted= purpose= verify_hostname= verify_ip= partial_chain verbose"},
}

// errReported ends a command that has already printed all it has to say.
var errReported = errors.New("already reported")

type option struct{ name, value string }

// openssl is one run of the program. Its errors have OpenSSL 3.0's words, without the library's stack of causes.
type openssl struct {
	*shell.Process
	command  string
	options  []option
	operands []string
	// extensionFile is -extfile, once it has been read.
	extensionFile *config
	// status is the exit status if the command fails.
	status int
}

func runOpenSSL(p *shell.Process) int {
	known := strings.Join(slices.Sorted(maps.Keys(opensslCommands)), ", ")
	if len(p.Args) < 2 || strings.TrimLeft(p.Args[1], "-") == "help" {
		p.Errorf("Commands: %s\nFor the options of one: openssl COMMAND -help\n", known)
		return 0
	}
	command, isKnown := opensslCommands[p.Args[1]]
	if !isKnown {
		return p.Refuse(1, "%q is not modelled; the commands here are %s", p.Args[1], known)
	}
	if slices.Contains(p.Args, "-help") || slices.Contains(p.Args, "--help") {
		options := strings.NewReplacer(" ", "\n -", "=", " val").Replace(" " + command.options)
		p.Errorf("Usage: %s [options]\n%s\n", p.Args[1], options)
		return 0
	}
	o := &openssl{Process: p, command: p.Args[1], status: 1}
	err := o.parse(command, p.Args[2:])
	if err == nil {
		err = command.run(o)
	}
	switch {
	case err == nil:
		return 0
	case refusal.Is(err):
		return p.Refuse(1, "%s: %v", o.command, err)
	case !errors.Is(err, errReported):
		p.Errorf("%v\n", err)
	}
	return o.status
}

// parse keeps the options in order, because x509 prints in that order.
func (o *openssl) parse(command opensslCommand, args []string) error {
	known := strings.Fields(command.options)
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(args[0][1:], "-"), "=")
		args = args[1:]
		takesValue := slices.Contains(known, name+"=")
		switch {
		case !takesValue && !slices.Contains(known, name):
			return refusal.Errorf("the option -%s is not modelled; -help lists those that are", name)
		case !takesValue && hasValue:
			return o.misuse("Option -%s does not take a value", name)
		case takesValue && !hasValue && len(args) == 0:
			return o.misuse("Option -%s needs a value", name)
		case takesValue && !hasValue:
			value, args = args[0], args[1:]
		}
		o.Spend(shell.ItemSteps)
		o.options = append(o.options, option{name, value})
	}
	o.operands = args
	if len(args) > 0 && !command.takesOperands {
		return fmt.Errorf("%s: Use -help for summary.", o.command)
	}
	return nil
}

func (o *openssl) misuse(format string, args ...any) error {
	return fmt.Errorf("%s: %s\n%[1]s: Use -help for summary.", o.command, fmt.Sprintf(format, args...))
}

// all returns each value that was given for some options.
func (o *openssl) all(names ...string) (values []string) {
	for _, given := range o.options {
		if slices.Contains(names, given.name) {
			values = append(values, given.value)
		}
	}
	return values
}

func (o *openssl) has(names ...string) bool { return len(o.all(names...)) > 0 }

// value returns the last value of some options, or "".
func (o *openssl) value(names ...string) string {
	if values := o.all(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (o *openssl) number(name string, otherwise int) (int, error) {
	if !o.has(name) {
		return otherwise, nil
	}
	number, err := strconv.Atoi(o.value(name))
	if err != nil {
		return 0, o.misuse("Can't parse %q as a number", o.value(name))
	}
	return number, nil
}

func today(p *shell.Process) time.Time { return p.Task.Date(sim.Epoch).UTC() }

// read returns a file, or the input if there is no name.
func (o *openssl) read(name string) (text string, err error) {
	if name == "" || name == "-" {
		name, text = "<stdin>", o.ReadAll()
	} else if text, err = o.ReadFile(name); err != nil {
		return "", fmt.Errorf("Can't open %q for reading, %w", name, err)
	}
	if err := pki.CheckFile(name, text); err != nil {
		return "", err
	}
	o.Spend(shell.ItemSteps * len(text))
	return text, nil
}

// write replaces a file, or prints if there is no name.
func (o *openssl) write(name, text string) error {
	switch name {
	case "", "-", "/dev/stdout":
		o.Printf("%s", text)
	case "/dev/null":
	default:
		o.Spend(len(text))
		if err := o.Files.Write(name, text); refusal.Is(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("Can't open %q for writing, %w", name, err)
		}
	}
	return nil
}

// load reads one thing from a file. What is its name in an error.
func load[T any](o *openssl, name, what string, parse func(string) (T, bool)) (loaded T, err error) {
	text, err := o.read(name)
	if refusal.Is(err) {
		return loaded, err
	} else if err != nil {
		return loaded, fmt.Errorf("Could not open file or uri for loading %s from %s", what, name)
	}
	loaded, found := parse(text)
	if !found && name == "" {
		name = "<stdin>"
	}
	if !found {
		return loaded, fmt.Errorf("Could not read %s from %s", what, name)
	}
	return loaded, nil
}

func (o *openssl) loadKey(name, what string) (pki.Key, error) {
	return load(o, name, what, pki.ParseKey)
}

func (o *openssl) loadCertificates(name, what string) ([]pki.Certificate, error) {
	all, err := load(o, name, what, func(text string) ([]pki.Certificate, bool) {
		all := pki.ParseCertificates(text)
		return all, len(all) > 0
	})
	return all, followedBy(err, "Unable to load "+what)
}

func (o *openssl) loadRequest(name, what string) (pki.Certificate, error) {
	text, err := o.read(name)
	if err != nil {
		return pki.Certificate{}, followedBy(err, "Unable to load "+what)
	}
	wanted, found := pki.ParseRequest(text)
	if !found {
		return wanted, errors.New("Unable to load " + what)
	}
	return wanted, nil
}

// followedBy adds a line to one of openssl's own errors.
func followedBy(err error, line string) error {
	if err == nil || refusal.Is(err) {
		return err
	}
	return fmt.Errorf("%w\n%s", err, line)
}
