package modeltest

import (
	"os"
	"strings"
	"testing"
)

// ForEachReal runs a test with each model that PARALLAX_REAL_MODELS names. Such tests have the build tag realmodel.
func ForEachReal(t *testing.T, test func(t *testing.T, spec string)) {
	specs := strings.Fields(os.Getenv("PARALLAX_REAL_MODELS"))
	if len(specs) == 0 {
		t.Fatal(`PARALLAX_REAL_MODELS is not set; list the models to try, as in "ollama:qwen3:8b openai:local"`)
	}
	for _, spec := range specs {
		t.Run(spec, func(t *testing.T) { test(t, spec) })
	}
}
