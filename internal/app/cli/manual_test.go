package cli

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func manual(t *testing.T) map[string]string {
	names, _ := filepath.Glob("../../../docs/*.md")
	pages := map[string]string{}
	for _, name := range append(names, "../../../README.md", "../../../SECURITY.md", "../../../CONTRIBUTING.md") {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(data)
	}
	return pages
}

// Each page's commands run in turn, in a repository of their own, on a branch.
func TestTheManualsCommandsRun(t *testing.T) {
	block, example := regexp.MustCompile("(?s)```sh\n(.*?)```"), regexp.MustCompile("(?s)```yaml\n(groups:.*?)```")
	ran := 0
	for name, text := range manual(t) {
		var lines []string
		for _, m := range block.FindAllStringSubmatch(text, -1) {
			lines = append(lines, regexp.MustCompile(`(?m)^(lensgate|go run \./cmd/lensgate) .*`).FindAllString(m[1], -1)...)
		}
		ran += len(lines)
		t.Run(filepath.Base(name), func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Commit("README.md", "# Shop\n", "other.yml", "profile: quick\n")
			p.Commit("src/client.go", "package src\n")
			p.Git("checkout", "-q", "-b", "topic")
			p.Commit("src/retry.go", "package src\n\n"+code("a", 30), "src/retry_test.go", "package src\n", "docs/retry.md", "Words.\n")
			if m := example.FindStringSubmatch(text); m != nil {
				p.Write("walkthrough.yml", m[1])
			}
			for _, line := range lines {
				line = strings.NewReplacer("go run ./cmd/lensgate", "lensgate", "../your-repo", ".", "s3://BUCKET", ".git/bucket").Replace(line)
				if strings.HasPrefix(line, "lensgate serve") {
					p.serveOnce(strings.Fields(strings.Split(line, "#")[0])[1:])
					continue
				}
				cmd := exec.Command("sh", "-c", line)
				cmd.Dir, cmd.Env = p.Dir, p.Env
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%.1000s", line, err, out)
				}
			}
		})
	}
	assert.Equal(t, "commands were found", ran > 20, true)
}

// serveOnce starts the console, and stops it once it has said where it is.
func (p *project) serveOnce(args []string) {
	ctx, stop := context.WithCancel(p.t.Context())
	defer stop()
	r, w := io.Pipe()
	go func() {
		Run(ctx, append([]string{"-C", p.Dir}, args...), p.Env, nil, w, io.Discard)
		_ = w.Close()
	}()
	said := make([]byte, 1000)
	n, _ := r.Read(said)
	stop()
	_, _ = io.Copy(io.Discard, r)
	assert.Contains(p.t, string(said[:n]), "http://127.0.0.1:")
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, link := manual(t), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for name, text := range pages {
		for _, m := range link.FindAllStringSubmatch(text, -1) {
			target := name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(name), m[1])
			}
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(m[2], "-", "[- ]") + `$`)
			if _, err := os.Stat(target); err != nil || m[2] != "" && !heading.MatchString(pages[target]) {
				t.Errorf("%s: %s leads nowhere", name, m[0])
			}
		}
	}
}
