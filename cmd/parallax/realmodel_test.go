//go:build realmodel

package main

import (
	"testing"

	"github.com/parallax/parallax/session/model/modeltest"
)

func TestRealOrbitFlow(t *testing.T) {
	modeltest.ForEachReal(t, func(t *testing.T, spec string) { orbitFlow(t, spec, nil) })
}
