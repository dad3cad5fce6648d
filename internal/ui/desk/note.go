package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/ui/render"
)

// Note returns the pull request's conversation as Markdown, tied to its files by its front matter.
func (d *Desk) Note(ctx context.Context) (number int, text string, err error) {
	c, err := d.requirePull(ctx)
	if err != nil {
		return 0, "", err
	}
	if len(c.Threads) == 0 {
		return 0, "", fmt.Errorf("pull request %d has no thread to keep", c.Pull.Number)
	}
	var files []string
	var b strings.Builder
	for _, t := range c.Threads {
		files = append(files, t.File)
		fmt.Fprintf(&b, "\n## %s\n\n%s", render.MarkdownText(threadPlace(t)), render.Fenced(t.Hunk))
		for _, r := range t.Remarks {
			// Fenced, so that no image is fetched and no tag is live wherever the note is shown.
			fmt.Fprintf(&b, "\n%s, %s:\n\n%s", render.MarkdownText(r.Author), r.At.Format(time.DateOnly), render.Fenced(r.Body))
		}
	}
	slices.Sort(files)
	front, err := yaml.Marshal(map[string]any{
		"repository":   c.Repository,
		"pull_request": c.Pull.Number,
		"head":         c.Pull.Head,
		"files":        slices.Compact(files),
	})
	return c.Pull.Number, fmt.Sprintf("---\n%s---\n\n# %s\n%s", front, render.MarkdownText(c.Pull.Title), &b), err
}
