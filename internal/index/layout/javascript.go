package layout

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// JavaScript resolves the imports of JavaScript and TypeScript.
type JavaScript struct {
	repo      Repository
	hasModule func(name string) bool

	packages   map[string]*nodePackage // by folder; nil where there is none
	workspaces map[string]*workspace   // likewise
	configs    map[string]*tsconfig    // by file
}

// NewJavaScript returns a resolver that reads each manifest when it is first needed.
func NewJavaScript(repo Repository, hasModule func(name string) bool) *JavaScript {
	return &JavaScript{
		repo: repo, hasModule: hasModule,
		packages: map[string]*nodePackage{}, workspaces: map[string]*workspace{}, configs: map[string]*tsconfig{},
	}
}

// Resolve returns the module that a file's import means, or "".
func (j *JavaScript) Resolve(file, spec string) string {
	dir := path.Dir(file)
	first, _, _ := strings.Cut(spec, "/")
	if first == "." || first == ".." {
		target := path.Join(dir, spec)
		if module := j.module(target); module != "" {
			return module
		}
		if p := j.packageAt(target); p != nil {
			return j.mainEntry(p)
		}
		return ""
	}
	if module := j.resolveByConfig(file, spec); module != "" {
		return module
	}
	if strings.HasPrefix(spec, "#") {
		return j.resolvePrivateImport(dir, spec)
	}
	return j.resolveByPackageName(dir, spec)
}

func (j *JavaScript) resolveByPackageName(dir, spec string) string {
	name, subpath := splitPackage(spec)
	p := j.localPackage(dir, name)
	if p == nil {
		return ""
	}
	return j.entry(p, subpath)
}

var scriptExtension = regexp.MustCompile(`(\.d)?\.[cm]?[jt]sx?$`)

// module returns the module at a path, which may leave out its extension or name its folder.
func (j *JavaScript) module(target string) string {
	for _, name := range []string{target, path.Join(target, "index"), scriptExtension.ReplaceAllString(target, "")} {
		if j.hasModule(name) {
			return name
		}
	}
	return ""
}

// splitPackage splits "@acme/money/tax" into "@acme/money" and "./tax". With no subpath, that is ".".
func splitPackage(spec string) (name, subpath string) {
	parts := strings.Split(spec, "/")
	length := 1
	if strings.HasPrefix(spec, "@") {
		length = min(2, len(parts))
	}
	name = strings.Join(parts[:length], "/")
	return name, "." + spec[len(name):]
}

// isBuiltIn reports whether Node has a module of a name, which no package can then take.
func isBuiltIn(name string) bool { return slices.Contains(nodeModules, name) }

var nodeModules = strings.Fields(`assert async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
	querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)

// readJSON allows comments and trailing commas. A file that is damaged has no fields.
func (j *JavaScript) readJSON(file string) gjson.Result {
	text := pretty.Spec([]byte(readText(j.repo, file)))
	if !gjson.ValidBytes(text) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(text)
}

// bestPattern finds the key of an object that a name fits: itself, or else the pattern with
// the longest text before its one star. It returns the key, its value and what the star stood for.
func bestPattern(patterns gjson.Result, name string) (key string, value gjson.Result, star string) {
	longest := -1
	for k, v := range patterns.ForEach {
		if k.Str == name {
			return name, v, ""
		}
		prefix, suffix, isPattern := strings.Cut(k.Str, "*")
		hasRoom := len(name) >= len(prefix)+len(suffix)
		fits := isPattern && hasRoom && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix)
		isBetter := len(prefix) > longest || len(prefix) == longest && len(k.Str) > len(key)
		if fits && isBetter {
			longest = len(prefix)
			key = k.Str
			value = v
			star = name[len(prefix) : len(name)-len(suffix)]
		}
	}
	return key, value, star
}

// stringList returns the strings of an array, or a lone string.
func stringList(value gjson.Result) (list []string) {
	for _, item := range value.Array() {
		if item.Type == gjson.String {
			list = append(list, item.Str)
		}
	}
	return list
}
