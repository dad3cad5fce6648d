package layout

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// This file finds the source of what a package offers.

// A target is one file that a manifest offers for an import.
type target struct {
	path string
	rank rank
}

// A rank orders the targets of one import, best first.
type rank int

const (
	sourceCode rank = iota
	anyModule
	commonJS // as a rule, a wrapper or a second build of the same code
	declarations
)

// entry returns the module for a subpath of a package: "." or "./name".
func (j *JavaScript) entry(p *nodePackage, subpath string) string {
	exports := p.manifest.Get("exports")
	if exports.Type == gjson.Null && subpath == "." {
		return j.mainEntry(p)
	}
	if exports.Type == gjson.Null {
		return j.sourceOf(p, subpath)
	}
	value := exports
	star := "" // what the star of a pattern stands for
	if hasSubpaths(exports) {
		_, value, star = bestPattern(exports, subpath)
	} else if subpath != "." {
		return ""
	}
	targets := targetsIn(value, star, anyModule)
	if subpath == "." && targets != nil {
		return j.rootEntry(p, targets)
	}
	module, _ := j.choose(p, targets)
	return module
}

func hasSubpaths(exports gjson.Result) bool {
	return strings.HasPrefix(exports.Get("@keys.0").Str, ".")
}

// resolvePrivateImport follows the "imports" of the nearest package.json.
func (j *JavaScript) resolvePrivateImport(dir, spec string) string {
	p := j.owner(dir)
	if p == nil {
		return ""
	}
	_, value, star := bestPattern(p.manifest.Get("imports"), spec)
	targets := targetsIn(value, star, anyModule)
	isOtherPackage := func(t target) bool { return !strings.HasPrefix(t.path, "./") }
	if !slices.ContainsFunc(targets, isOtherPackage) {
		module, _ := j.choose(p, targets)
		return module
	}
	if len(targets) == 1 {
		return j.resolveByPackageName(p.dir, targets[0].path)
	}
	return "" // under some condition, it is another package
}

// targetsIn lists the files of an entry of "exports" or "imports", under every condition.
func targetsIn(value gjson.Result, star string, r rank) (targets []target) {
	if value.Type == gjson.String {
		return []target{{strings.ReplaceAll(value.Str, "*", star), r}}
	}
	if value.Type != gjson.JSON {
		return nil
	}
	for condition, inner := range value.ForEach {
		innerRank := r
		name := condition.Str
		switch {
		case strings.HasSuffix(name, "source"):
			innerRank = sourceCode
		case name == "require":
			innerRank = max(r, commonJS)
		case strings.HasPrefix(name, "types"):
			innerRank = declarations
		}
		targets = append(targets, targetsIn(inner, star, innerRank)...)
	}
	return targets
}

// mainEntry returns the module of a package that has no "exports".
func (j *JavaScript) mainEntry(p *nodePackage) string {
	var targets []target
	ranks := map[string]rank{"module": anyModule, "browser": anyModule, "types": declarations, "typings": declarations}
	for field, r := range ranks {
		if file := p.manifest.Get(field).Str; file != "" {
			targets = append(targets, target{file, r})
		}
	}
	main := target{cmp.Or(p.manifest.Get("main").Str, "index.js"), anyModule}
	if p.manifest.Get("module").Exists() {
		main.rank = commonJS
	}
	return j.rootEntry(p, append(targets, main))
}

// rootEntry returns the module that the package's bare name means.
func (j *JavaScript) rootEntry(p *nodePackage, targets []target) string {
	if source := p.manifest.Get("source").Str; source != "" {
		targets = append(targets, target{source, sourceCode})
	}
	if module, found := j.choose(p, targets); found {
		return module
	}
	// A bundle is often named after its package, and not after the file that it starts from.
	if slices.ContainsFunc(targets, func(t target) bool { return builtFolders.MatchString(path.Clean(t.path)) }) {
		return j.module(path.Join(p.dir, "src/index"))
	}
	return ""
}

// choose returns the module of the best targets that lead to one. If those lead to
// several, as for a browser and a server, only the importer's build knows which it gets.
func (j *JavaScript) choose(p *nodePackage, targets []target) (module string, found bool) {
	for r := sourceCode; r <= declarations && module == ""; r++ {
		for _, t := range targets {
			if t.rank != r {
				continue
			}
			source := j.sourceOf(p, t.path)
			if source != "" && module != "" && source != module {
				return "", true
			}
			module = cmp.Or(module, source)
		}
	}
	return module, module != ""
}

var (
	builtFolders = regexp.MustCompile(`^(dist|build|lib|out|esm?|cjs|types)/((esm?|cjs|mjs|commonjs|module|umd|types|dts)/)*`)
	formatSuffix = regexp.MustCompile(`(\.(esm?|cjs|umd|module|modern|min))+$`)
)

// sourceOf returns the module for a file of a package, which may be one that a build makes.
func (j *JavaScript) sourceOf(p *nodePackage, file string) string {
	file = path.Clean(file)
	whole := path.Join(p.dir, file)
	for _, name := range []string{"tsconfig.build.json", "tsconfig.json"} {
		c := j.config(path.Join(p.dir, name))
		if c == nil || c.outDir == "" || !within(whole, c.outDir) {
			continue
		}
		root := cmp.Or(c.rootDir, path.Join(p.dir, "src"))
		if module := j.module(path.Join(root, relative(whole, c.outDir))); module != "" {
			return module
		}
	}
	if module := j.module(whole); module != "" {
		return module
	}
	built := builtFolders.FindString(file)
	if built == "" || j.repo.Has(whole) {
		return ""
	}
	name := formatSuffix.ReplaceAllString(scriptExtension.ReplaceAllString(file[len(built):], ""), "")
	return cmp.Or(j.module(path.Join(p.dir, "src", name)), j.module(path.Join(p.dir, name)))
}
