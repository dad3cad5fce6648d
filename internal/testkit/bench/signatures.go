package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	declaration = regexp.MustCompile(`^([-+])\s*(?:func (?:\([^)]*\) )?|(?:async )?def |(?:pub(?:\(\w+\))? )?fn )(\w{4,})(\(.*\))`)
	qualifier   = regexp.MustCompile(`\b[a-z]+\.\b`)
	fileHeader  = regexp.MustCompile(`^\+\+\+ b/(.*\.(?:go|py|rs))$`)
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
				if callers++; len(batch.Files) == 1 && strings.Contains(bare(related), bare(signature)) {
					carried++
				} else {
					fmt.Printf("  missed in %.8s %s: %.60s\n", commit, batch.Files[0], signature)
				}
			}
		}
		if commits++; commits == wanted {
			break
		}
	}
	b.row(fmt.Sprintf("callers' prompts with the new signature: %d of %d, in %d commits", carried, callers, commits), ratio(carried, callers), 0.9, 1)
}

// bare drops package names, which an interface and its implementation spell differently.
func bare(text string) string {
	return strings.Join(strings.Fields(qualifier.ReplaceAllString(text, "")), " ")
}

func parameters(text string) string {
	depth := 0
	for i, r := range text {
		if depth += strings.Count(string(r), "(") - strings.Count(string(r), ")"); depth == 0 {
			return text[:i+1]
		}
	}
	return text
}

// changedWithCallers maps each file to the new signatures, from other files, that its added lines call.
func changedWithCallers(patch string) map[string][]string {
	type declared struct{ file, before, after string }
	byName, declarations, added, file := map[string]*declared{}, map[string]int{}, map[string]string{}, ""
	for line := range strings.SplitSeq(patch, "\n") {
		if m := fileHeader.FindStringSubmatch(line); m != nil {
			file = m[1]
		} else if m := declaration.FindStringSubmatch(line); m != nil {
			if declarations[m[2]]++; byName[m[2]] == nil {
				byName[m[2]] = &declared{file: file}
			}
			if d := byName[m[2]]; m[1] == "-" {
				d.before = parameters(m[3])
			} else if d.file == file {
				d.after = parameters(m[3])
			}
		} else if code, _, _ := strings.Cut(line, "//"); strings.HasPrefix(line, "+") {
			added[file] += code + "\n"
		}
	}
	pairs := map[string][]string{}
	for name, d := range byName {
		if declarations[name] != 2 || d.before == "" || d.after == "" || d.before == d.after {
			continue
		}
		call := regexp.MustCompile(`\b` + name + `\(`)
		for file, text := range added {
			if file != d.file && call.MatchString(strings.ReplaceAll(qualifier.ReplaceAllString(text, ""), name+qualifier.ReplaceAllString(d.after, ""), "")) { // an interface that declares it is no caller
				pairs[file] = append(pairs[file], name+d.after)
			}
		}
	}
	return pairs
}
