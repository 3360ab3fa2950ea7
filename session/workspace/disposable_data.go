package workspace

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
)

// givenValue is an argument, a variable or a header that a server is given.
type givenValue struct {
	// name is the flag, the variable or the header. It is empty for an argument that follows no flag.
	name, value string
}

func givenValues(e mcpconn.Endpoint) (all []givenValue) {
	flag := ""
	for _, arg := range e.Args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case joined && !strings.ContainsAny(name, "/:"+stateMark+stateIDMark):
			all, flag = append(all, givenValue{name, value}), ""
		case strings.HasPrefix(arg, "-") && !namesState(arg):
			flag = arg
		default:
			all, flag = append(all, givenValue{flag, arg}), ""
		}
	}
	for _, named := range []map[string]string{e.Env, e.Headers} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			all = append(all, givenValue{name, named[name]})
		}
	}
	return all
}

var (
	byProductName = regexp.MustCompile(`(?i)(^|[-_])(logs?|tmp|temp|cache|pid)[-_]?(file|dir|path|home)?$`)
	byProductFile = regexp.MustCompile(`\.(log|pid)$`)
	dataName      = regexp.MustCompile(`(?i)^-*(db|database|sqlite|sqlite[-_]db|repo|repository)([-_](file|dir|path))?$`)
	databaseURL   = regexp.MustCompile(`^(postgres(ql)?|mysql|mariadb|mongodb|mssql|sqlserver)(\+\w+)?://([^/@]*@)?[^/@?]+([/?]|$)`)
)

// onlyByProducts reports whether all that a server is told to keep in the state is logs, caches and the like, which no witness watches.
func onlyByProducts(e mcpconn.Endpoint) bool {
	return !slices.ContainsFunc([]string{e.Command, e.Dir, e.URL}, namesState) && !slices.ContainsFunc(givenValues(e), func(v givenValue) bool {
		byProduct := byProductName.MatchString(v.name) && !strings.HasPrefix(v.name, "--no-") || byProductFile.MatchString(v.value)
		watched := slices.ContainsFunc(e.Witnesses, func(w mcpconn.Witness) bool { return strings.HasPrefix(w.Path+"/", path.Clean(v.value)+"/") })
		return namesState(v.name+v.value) && (!byProduct || watched)
	})
}

// liveData describes the first thing that a server is given which is sure to be data outside the state, or is empty.
// Any other path may be the server's own code or configuration.
func liveData(e mcpconn.Endpoint, seed map[string]string) string {
	values := givenValues(e)
	given := func(text string) bool {
		return slices.ContainsFunc(values, func(v givenValue) bool { return strings.Contains(v.value, text) })
	}
	// The reference file server writes to every folder that follows its name.
	servesFolders := strings.Contains(e.Command, "server-filesystem")
	for _, v := range values {
		if namesState(v.value) {
			continue
		}
		if databaseURL.MatchString(v.value) && !given(stateIDMark) {
			return "the address of a database, but not ${state_id}"
		}
		at := resolve(e.Dir, v.value)
		if _, err := os.Stat(at); err == nil && v.value != "" {
			if dataName.MatchString(v.name) || servesFolders && v.name == "" {
				return v.value + ", which is outside ${state}"
			}
			for name, source := range seed {
				if RealPath(source) == RealPath(at) && !given(stateMark+"/"+name) {
					return v.value + ", which is the seed itself and not its copy ${state}/" + name
				}
			}
		}
		servesFolders = servesFolders || strings.Contains(v.value, "server-filesystem")
	}
	return ""
}
