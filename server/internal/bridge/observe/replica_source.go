package observe

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/outside"
)

// Source says which datacenter consul-replicate copies from. A checkpoint does not record that.
type Source struct {
	// Replica and Prefix, if they are set, narrow it to one destination datacenter and one source prefix.
	Replica, Prefix string
	Datacenter      string
}

// The last group lets consul-replicate's own PREFIX@DATACENTER:DESTINATION be given as it is.
var sourcePattern = regexp.MustCompile(`^(?:([\w.-]+)=)?(?:(.+)@)?([\w.-]+)(:.+)?$`)

// ParseSource reads [REPLICA=][PREFIX@]DATACENTER.
func ParseSource(text string) (Source, error) {
	parts := sourcePattern.FindStringSubmatch(text)
	if parts == nil || parts[2] == "" && parts[4] != "" {
		return Source{}, fmt.Errorf("%q does not name a datacenter: write dc1, apps@dc1, or for the replicas in dc3 alone, dc3=apps@dc1", text)
	}
	if parts[1] == parts[3] {
		return Source{}, fmt.Errorf("%q makes a datacenter its own source", text)
	}
	return Source{Replica: parts[1], Prefix: parts[2], Datacenter: parts[3]}, nil
}

// namedSources returns the datacenters that the narrowest of the sources name for a prefix in a replica.
func namedSources(sources []Source, replica, prefix string) []string {
	var byNarrowness [4][]string
	for _, s := range sources {
		narrowness := 0
		if s.Replica != "" {
			narrowness += 2
		}
		if s.Prefix != "" {
			narrowness++
		}
		samePrefix := s.Prefix == "" || strings.Trim(s.Prefix, "/") == strings.Trim(prefix, "/")
		if samePrefix && (s.Replica == "" || s.Replica == replica) && s.Datacenter != replica {
			byNarrowness[narrowness] = append(byNarrowness[narrowness], s.Datacenter)
		}
	}
	for _, names := range slices.Backward(byNarrowness[:]) {
		if len(names) > 0 {
			return slices.Compact(slices.Sorted(slices.Values(names)))
		}
	}
	return nil
}

// doubt is why a replica's source is not certain.
type doubt string

func (d doubt) Error() string { return string(d) }

// sourceOf finds a replica's source, if that is certain: the user has named it, or there is one other
// datacenter, which is not itself a copy. Which datacenters have keys under the prefix proves nothing.
func (d *datacenter) sourceOf(ctx context.Context, r *replica) (*datacenter, error) {
	others := d.federation()
	named := namedSources(d.options.Sources, d.id, r.Source)
	candidates := named
	if len(named) == 0 {
		candidates = slices.Sorted(maps.Keys(others))
	}
	unnamed := fmt.Sprintf("the checkpoint for %s does not name its source", displayBriefly(r.Source))
	const advice = "; name it with --replicate-source"
	switch {
	case len(named) > 1:
		return nil, doubt(fmt.Sprintf("--replicate-source names %s for %s", outside.List(named), displayBriefly(r.Source)))
	case len(candidates) == 0:
		return nil, doubt(fmt.Sprintf("%s, and %s lists no other datacenter", unnamed, d.name))
	case len(candidates) > 1:
		return nil, doubt(fmt.Sprintf("%s, and any of %s could be it%s", unnamed, outside.List(candidates), advice))
	}
	source, listed := others[candidates[0]]
	switch {
	case !listed:
		return nil, doubt(fmt.Sprintf("--replicate-source names %s, and %s lists no such datacenter", candidates[0], d.name))
	case source == nil:
		return nil, fmt.Errorf("its source, %s, has not answered", candidates[0])
	case len(named) == 1:
		return source, nil
	}
	saved, err := source.checkpoints(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", source.name, err)
	}
	for _, c := range saved {
		if strings.HasPrefix(c.Destination, r.Source) || strings.HasPrefix(r.Source, c.Destination) {
			return nil, doubt(fmt.Sprintf("%s, and %s holds a copy of that prefix too%s", unnamed, source.name, advice))
		}
	}
	return source, nil
}

// federation maps the names of the datacenters that are or were joined to this one. One that has never answered is nil.
func (d *datacenter) federation() map[string]*datacenter {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	others := map[string]*datacenter{}
	for _, a := range d.agents {
		if a.reaches[d.id] != d {
			continue
		}
		for _, name := range a.knownNames() {
			if name != d.id && others[name] == nil {
				others[name] = a.reaches[name]
			}
		}
	}
	return others
}

// isSource reports whether the datacenter is known to be some replica's source.
func (d *datacenter) isSource() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.copiedFrom || slices.ContainsFunc(d.options.Sources, func(s Source) bool { return s.Datacenter == d.id })
}
