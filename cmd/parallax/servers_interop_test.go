//go:build interop

package main

import "testing"

func TestThirdPartyServers(t *testing.T) { runScripts(t, "testdata/interop") }
