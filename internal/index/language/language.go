// Package language tells the language of a source file from its name.
package language

import (
	"path"
	"strings"
)

// byExtension is deliberately plain: it decides that a file must be read, so a
// guess from content, which the change controls, has no place in it.
var byExtension = invert(map[string]string{
	"C": ".c .h", "C++": ".cc .cpp .cxx .hh .hpp .hxx", "C#": ".cs", "CSS": ".css .scss .less", "Clojure": ".clj .cljs",
	"Dart": ".dart", "Docker": "dockerfile", "Elixir": ".ex .exs", "Erlang": ".erl", "F#": ".fs", "Go": ".go",
	"Groovy": ".groovy .gradle", "HTML": ".html .htm", "Haskell": ".hs", "Java": ".java",
	"JavaScript": ".js .jsx .mjs .cjs", "JSON": ".json", "Julia": ".jl", "Kotlin": ".kt .kts", "Lua": ".lua",
	"Make": "makefile .mk", "Markdown": ".md", "OCaml": ".ml .mli", "Objective-C": ".m .mm", "PHP": ".php",
	"Perl": ".pl .pm", "PowerShell": ".ps1 .psm1", "Protocol Buffers": ".proto", "Python": ".py .pyi", "R": ".r",
	"Ruby": ".rb .rake gemfile rakefile", "Rust": ".rs", "SQL": ".sql", "Scala": ".scala",
	"Shell": ".sh .bash .zsh .bat .cmd", "Svelte": ".svelte", "Swift": ".swift", "TOML": ".toml", "Terraform": ".tf",
	"TypeScript": ".ts .tsx .mts .cts", "Vue": ".vue", "XML": ".xml", "YAML": ".yml .yaml", "Zig": ".zig",
})

// invert maps each extension or file name to its language.
func invert(languages map[string]string) map[string]string {
	byName := map[string]string{}
	for language, names := range languages {
		for name := range strings.FieldsSeq(names) {
			byName[name] = language
		}
	}
	return byName
}

// Of returns the language of a file, or "".
func Of(file string) string {
	name := strings.ToLower(path.Base(file))
	if language := byExtension[name]; language != "" {
		return language
	}
	return byExtension[path.Ext(name)]
}
