package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/hclfile"
	"raftarium/engine/internal/refusal"
)

// These limits are for all the files and -hcl flags of one configuration together.
const (
	maxSources    = 200
	maxTotalBytes = 256 << 10
)

// stepsPerByte is the work of parsing, in the shell's steps.
const stepsPerByte = 50

// source is a file, or the text of one -hcl flag.
type source struct{ name, format, text string }

// reader gathers the sources of a configuration.
type reader struct {
	disk files.FS
	// format is -config-format.
	format     string
	sources    []source
	totalBytes int
}

func (r *reader) add(next source) error {
	r.sources = append(r.sources, next)
	r.totalBytes += len(next.text)
	if len(r.sources) > maxSources || r.totalBytes > maxTotalBytes {
		const format = "the configuration is over the limit of %d files, or of %d KiB"
		return refusal.Errorf(format, maxSources, maxTotalBytes>>10)
	}
	return nil
}

// addFile passes over a file of no known format without a word, as Consul does even for -config-file.
func (r *reader) addFile(name string) error {
	text, err := r.disk.Read(name)
	if err != nil {
		return fmt.Errorf("config: Open failed on %s. %w", name, files.GoError("open", name, err))
	}
	format := cmp.Or(r.format, strings.TrimPrefix(path.Ext(name), "."))
	if format != "json" && format != "hcl" {
		return nil
	}
	return r.add(source{name, format, text})
}

func (r *reader) addPath(name string) error {
	if name == "" {
		return fmt.Errorf("config: Open failed on . %w", files.GoError("open", name, files.ErrNotExist))
	}
	if !r.disk.IsDirectory(name) {
		return r.addFile(name)
	}
	for _, entry := range r.disk.List(name) {
		if file := path.Join(name, entry); !r.disk.IsDirectory(file) {
			if err := r.addFile(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// mergeSources merges in Consul's order: the defaults, the flags' lists, the files, the other flags, and -hcl.
func (b *builder) mergeSources(line commandLine) error {
	r := reader{disk: b.host.Files, format: line.format}
	for _, name := range line.paths {
		if err := r.addPath(name); err != nil {
			return err
		}
	}
	if line.format != "" && line.format != "json" && line.format != "hcl" {
		return errors.New("config: -config-format must be either 'hcl' or 'json'")
	}
	fileCount := len(r.sources)
	for i, fragment := range line.fragments {
		if err := r.add(source{fmt.Sprintf("flags-%d.hcl", i), "hcl", fragment}); err != nil {
			return err
		}
	}
	b.settings = defaults(line.dev)
	b.mergeOne(line.lists)
	if err := b.parseAndMerge(r.sources[:fileCount]); err != nil {
		return err
	}
	b.mergeOne(line.others)
	return b.parseAndMerge(r.sources[fileCount:])
}

func (b *builder) parseAndMerge(sources []source) error {
	for _, s := range sources {
		if b.host.Spend != nil {
			b.host.Spend(stepsPerByte * (1 + len(s.text)))
		}
		parsed, err := s.parse()
		if _, isPanic := errors.AsType[Panic](err); isPanic {
			return err
		}
		if err != nil {
			return fmt.Errorf("Error parsing %s: %w", s.name, err)
		}
		b.mergeOne(parsed)
	}
	return nil
}

func (s source) parse() (settings, error) {
	if s.text == "" {
		return nil, nil
	}
	read := hclfile.Decode
	if s.format == "json" {
		read = hclfile.DecodeJSON
	}
	document, err := read(s.text)
	if err != nil {
		return nil, err
	}
	return decode(document)
}

var enterpriseKeys = []string{
	"acl.tokens.managed_service_provider", "acl.msp_disable_bootstrap", "autopilot.disable_upgrade_migration",
	"autopilot.redundancy_zone_tag", "autopilot.upgrade_version_tag", "dns_config.prefer_namespace",
	"non_voting_server", "segment", "segments",
}

func (b *builder) mergeOne(later settings) {
	for _, key := range enterpriseKeys {
		if later.has(key) {
			b.warn("%q is a Consul Enterprise configuration and will have no effect", key)
		}
	}
	// Each file may define one service and one check by the singular key. They add up too.
	for _, key := range []string{"service", "check"} {
		if later.has(key) {
			later.merge(settings{key + "s": []any{later[key]}})
			delete(later, key)
		}
	}
	b.merge(later)
}
