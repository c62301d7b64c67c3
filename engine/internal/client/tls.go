package client

import (
	"fmt"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/pki"
)

// TLSFiles are a client's TLS settings, as its command line gives them.
type TLSFiles struct {
	Disk                 files.FS
	CA, Certificate, Key string
	SkipVerify           bool
	// Required asks for TLS even with no other setting.
	Required bool
}

// Given reports whether there is any setting, which makes TLS the default for an endpoint with no scheme.
func (t TLSFiles) Given() bool { return t.CA+t.Certificate+t.Key != "" || t.SkipVerify || t.Required }

// Load reads the files. The errors are those of etcd's client.
func (t TLSFiles) Load() (loaded *pki.Client, err error) {
	loaded = &pki.Client{SkipVerify: t.SkipVerify}
	if (t.Certificate == "") != (t.Key == "") {
		return nil, fmt.Errorf("KeyFile and CertFile must both be present[key: %v, cert: %v]", t.Key, t.Certificate)
	}
	if t.Certificate != "" {
		loaded.Chain, err = pki.LoadChain(t.Disk, t.Certificate, t.Key)
	}
	if t.CA != "" && err == nil {
		loaded.Roots, err = pki.LoadRoots(t.Disk, t.CA)
	}
	return loaded, err
}
