package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	declaration = regexp.MustCompile(
		`^([-+])\s*(?:func (?:\([^)]*\) )?|(?:async )?def |(?:pub(?:\(\w+\))? )?fn )(\w{4,})(\(.*\))`)
	qualifier  = regexp.MustCompile(`\b[a-z]+\.\b`)
	fileHeader = regexp.MustCompile(`^\+\+\+ b/(.*\.(?:go|py|rs))$`)
)

// signatures looks, with patterns and not with the index, for commits that change one
// declaration's parameters and a call of that name in another file. It gives each
// file a batch of its own, and counts the callers' prompts that have the new signature.
func (b *bench) signatures() {
	const wanted = 40
	c := b.clone()
	config := filepath.Join(b.scratch, "apart.yml")
	check(os.WriteFile(config, []byte("budget: {call_tokens: 1}\nlenses: [correctness]"), 0o666))
	commits, callers, carried := 0, 0, 0
	for commit := range strings.FieldsSeq(c.git("rev-list", "--no-merges", "--min-parents=1", "--max-count=3000", "HEAD")) {
		patch, err := c.command("git", "show", "--format=", "--unified=0", commit, "--", "*.go", "*.py", "*.rs").Output()
		pairs := changedWithCallers(string(patch))
		if err != nil || len(pairs) == 0 || len(patch) > 100_000 {
			continue
		}
		prompts := must(os.MkdirTemp(b.scratch, ""))
		r := c.review("--config", config, "--range", commit+"~1..."+commit, "--prompts", prompts)
		for i, batch := range r.Plan.Batches {
			prompt := string(must(os.ReadFile(filepath.Join(prompts, fmt.Sprintf("%03d-correctness.user.txt", i+1)))))
			for _, signature := range pairs[batch.Files[0]] {
				_, related, _ := strings.Cut(prompt, "<related-code-")
				callers++
				if len(batch.Files) == 1 && strings.Contains(unqualified(related), unqualified(signature)) {
					carried++
				} else {
					fmt.Printf("  missed in %.8s %s: %.60s\n", commit, batch.Files[0], signature)
				}
			}
		}
		commits++
		if commits == wanted {
			break
		}
	}
	what := fmt.Sprintf("callers' prompts with the new signature: %d of %d, in %d commits", carried, callers, commits)
	b.row(what, ratio(carried, callers), 0.9, 1)
}

// unqualified drops package names, which an interface and its implementation spell differently.
func unqualified(text string) string {
	return strings.Join(strings.Fields(qualifier.ReplaceAllString(text, "")), " ")
}

// parameters returns the bracketed list that a text starts with.
func parameters(text string) string {
	depth := 0
	for i, r := range text {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return text[:i+1]
		}
	}
	return text
}

// A declared is a function whose declaration a patch removes or adds.
type declared struct {
	file          string
	before, after string // its parameters
	lines         int    // how many removed and added lines declare a function of its name
}

// scanPatch returns the functions that a patch declares, by name, and the other code that it adds, by file.
func scanPatch(patch string) (functions map[string]*declared, added map[string]string) {
	functions = map[string]*declared{}
	added = map[string]string{}
	file := ""
	for line := range strings.SplitSeq(patch, "\n") {
		header := fileHeader.FindStringSubmatch(line)
		match := declaration.FindStringSubmatch(line)
		switch {
		case header != nil:
			file = header[1]
		case match != nil:
			sign, name, rest := match[1], match[2], match[3]
			if functions[name] == nil {
				functions[name] = &declared{file: file}
			}
			d := functions[name]
			d.lines++
			if sign == "-" {
				d.before = parameters(rest)
			} else if d.file == file {
				d.after = parameters(rest)
			}
		case strings.HasPrefix(line, "+"):
			code, _, _ := strings.Cut(line, "//")
			added[file] += code + "\n"
		}
	}
	return functions, added
}

// changedWithCallers maps each file to the new signatures, from other files, that its added lines call.
func changedWithCallers(patch string) map[string][]string {
	functions, added := scanPatch(patch)
	pairs := map[string][]string{}
	for name, d := range functions {
		changedOnce := d.lines == 2 && d.before != "" && d.after != "" && d.before != d.after
		if !changedOnce {
			continue
		}
		call := regexp.MustCompile(`\b` + name + `\(`)
		signature := name + qualifier.ReplaceAllString(d.after, "")
		for file, text := range added {
			// The signature itself is taken out, since an interface that declares it is no caller.
			code := strings.ReplaceAll(qualifier.ReplaceAllString(text, ""), signature, "")
			if file != d.file && call.MatchString(code) {
				pairs[file] = append(pairs[file], name+d.after)
			}
		}
	}
	return pairs
}
