package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file checks the values of flags that change nothing here, since a bad one still keeps etcd from starting.

// cipherSuite matches the names that Go's TLS has. That package is too large to link for a list.
var cipherSuite = regexp.MustCompile(`^TLS_(AES_128_GCM_SHA256|AES_256_GCM_SHA384|CHACHA20_POLY1305_SHA256|` +
	`(RSA|ECDHE_RSA|ECDHE_ECDSA)_WITH_(RC4_128_SHA|AES_(128_CBC_SHA(256)?|256_CBC_SHA|128_GCM_SHA256|256_GCM_SHA384))|` +
	`(ECDHE_)?RSA_WITH_3DES_EDE_CBC_SHA|ECDHE_(RSA|ECDSA)_WITH_CHACHA20_POLY1305(_SHA256)?)$`)

func (f *flagSet) valueOf(name string) string { return f.Lookup(name).Value.String() }

func (f *flagSet) declareV2Deprecation() {
	stages := []string{"write-only", "write-only-skip-check", "write-only-drop-data", "gone"}
	if f.series < "3.6" {
		stages = append(stages, "not-yet")
	}
	f.Func("v2-deprecation", "", func(stage string) error {
		if !slices.Contains(stages, stage) && !f.isFile {
			return fmt.Errorf("invalid value %q", stage)
		}
		return nil
	})
}

func (f *flagSet) validateLogger() error {
	outputs := strings.Split(f.valueOf("log-outputs"), ",")
	logFiles := slices.DeleteFunc(slices.Clone(outputs), func(name string) bool {
		return name == "default" || name == "stdout" || name == "stderr"
	})
	switch logger := f.valueOf("logger"); {
	case logger == "capnslog" && f.series >= "3.5":
		return errors.New("--logger=capnslog is removed in v3.5")
	case logger != "" && logger != "zap" && logger != "capnslog":
		return fmt.Errorf("unknown logger option %q", logger)
	case len(outputs) > 1 && slices.Contains(outputs, "default"):
		return errors.New(`multi logoutput for "default" is not supported yet`)
	case f.valueOf("enable-log-rotation") == "true" && (len(logFiles) > 1 || len(logFiles) == 0 && len(outputs) == 1):
		return errors.New("--log-outputs requires a single file path when --log-rotate-config-json is defined")
	default:
		return nil
	}
}

func (f *flagSet) validateTLSVersions() error {
	least, most, suites := f.valueOf("tls-min-version"), f.valueOf("tls-max-version"), f.valueOf("cipher-suites")
	for _, version := range []string{least, most} {
		if version != "" && version != "TLS1.2" && version != "TLS1.3" {
			return fmt.Errorf("unexpected TLS version %q (must be one of: TLS1.2, TLS1.3)", version)
		}
	}
	if most != "" && least > most {
		return fmt.Errorf("min version (%s) is greater than max version (%s)", least, most)
	}
	if least == "TLS1.3" && suites != "" {
		return errors.New("cipher suites cannot be configured when only TLS1.3 is enabled")
	}
	for suite := range strings.SplitSeq(suites, ",") {
		if suites != "" && !cipherSuite.MatchString(suite) {
			return fmt.Errorf("unexpected TLS cipher suite %q", suite)
		}
	}
	return nil
}
