package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/lenses"
)

// An askedCase is a commit, and what a model asked to see when it reviewed that.
type askedCase struct {
	Name, Repository, Commit string
	Lookups                  []lenses.Lookup
}

// asked measures how often a prompt holds the code that a model asked for. The model
// had the prompts of the program -before, and those of -program are measured.
func (b *bench) asked() {
	if b.askedFile == "" || b.before == "" {
		log.Fatal("asked needs -asked FILE, with the lookups, and -before PROGRAM, whose prompts led to them")
	}
	var cases []askedCase
	check(json.Unmarshal(must(os.ReadFile(b.askedFile)), &cases))
	clones := map[string]*checkout{}
	held, counted := map[string]int{}, map[string]int{}
	var tokens, tokensBefore, related []int
	for _, c := range cases {
		if clones[c.Repository] == nil {
			clones[c.Repository] = b.cloneOf(c.Repository)
		}
		repo := clones[c.Repository]
		before, now := b.promptOf(repo, b.before, c.Commit), b.promptOf(repo, b.program, c.Commit)
		tokens = append(tokens, now.tokens)
		tokensBefore = append(tokensBefore, before.tokens)
		related = append(related, now.related)
		for _, l := range c.Lookups {
			at := &revision{repo, c.Commit}
			want, found := at.wanted(l, before)
			if !found {
				continue
			}
			verdict := "missed"
			for _, kind := range []string{"all", want.kind} {
				counted[kind]++
				if want.heldBy(now) {
					held[kind]++
					verdict = "held"
				}
			}
			fmt.Printf("  %-6s %s: %s %s %q %d (%s)\n", verdict, c.Name, l.Tool, l.Path, l.Query, l.Line, want)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(counted)) {
		fmt.Printf("%s: %d of %d\n", kind, held[kind], counted[kind])
	}
	fmt.Printf("%d commits; mean tokens of a prompt %d (before: %d), of which related code %d\n",
		len(cases), mean(tokens), mean(tokensBefore), mean(related))
	b.row("lookups whose code the prompt holds", ratio(held["all"], counted["all"]), 0.6, 1)
	b.row("the prompt over that before", ratio(mean(tokens), mean(tokensBefore)), 0, 2)
}

func mean(all []int) int {
	sum := 0
	for _, n := range all {
		sum += n
	}
	return sum / max(len(all), 1)
}

// A prompt is what one lens is sent for a commit, in all its batches.
type prompt struct {
	tokens, related int
	numbers         map[string]map[int]bool    // the numbers of the lines shown, by file
	texts           map[string]map[string]bool // the texts of the lines shown, removed ones included, by file
}

var (
	fileHeading = regexp.MustCompile(`^### (.*?) \(|^## (.*?)(?:: |$)`)
	codeLine    = regexp.MustCompile(`^(?:(\d+)[ +-]|-)(.*)`)
)

// promptOf returns the prompt that a lensgate program makes for a commit. If program is "", this build makes it.
func (b *bench) promptOf(c *checkout, program, commit string) *prompt {
	dir := must(os.MkdirTemp(b.scratch, ""))
	args := []string{"review", "--dry-run", "--lens", "correctness", "--range", commit + "~1..." + commit, "--prompts", dir}
	if program == "" {
		output(c.lensgate(args...), 1)
	} else {
		output(c.command(must(filepath.Abs(must(exec.LookPath(program)))), args...), 1)
	}
	var text strings.Builder
	for _, name := range must(filepath.Glob(filepath.Join(dir, "*.txt"))) {
		text.Write(must(os.ReadFile(name)))
		text.WriteString("\n")
	}
	return readPrompt(text.String())
}

func readPrompt(text string) *prompt {
	p := &prompt{tokens: batching.Tokens(text), numbers: map[string]map[int]bool{}, texts: map[string]map[string]bool{}}
	file, block := "", ""
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "<") {
			file, block = "", line
		}
		if strings.HasPrefix(block, "<related-code-") {
			p.related += batching.Tokens(line + "\n")
		}
		heading := fileHeading.FindStringSubmatch(line)
		if heading != nil {
			file = heading[1] + heading[2] // Only one of the two groups matches.
		}
		m := codeLine.FindStringSubmatch(line)
		if m == nil || file == "" {
			continue
		}
		if p.numbers[file] == nil {
			p.numbers[file] = map[int]bool{}
			p.texts[file] = map[string]bool{}
		}
		number, _ := strconv.Atoi(m[1]) // a removed line has none
		p.numbers[file][number] = true
		p.texts[file][strings.TrimSpace(m[2])] = true
	}
	return p
}
