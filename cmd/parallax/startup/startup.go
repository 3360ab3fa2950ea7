// Package startup keeps the garbage collector from running while the other packages initialise.
//
// Chroma parses its lexers and styles then, which on an empty heap sets off several collections: a fifth of the
// time of a short command. The collector paces itself by the live heap, so a block that is never touched, and so never
// takes real memory, puts the next collection off. This package imports nothing, so that it is initialised before Chroma.
package startup

var ballast = make([]byte, 12<<20) //nolint:unused // it works by being there

// Done lets the collector return to its usual pace.
func Done() { ballast = nil }
