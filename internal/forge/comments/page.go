package comments

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
)

// A Page is what has been said on a pull request.
type Page struct {
	// Commands has the comments that give any, oldest first.
	Commands []forge.Comment

	threads   []*thread // ours, oldest first
	foreign   []int64   // the threads of a lensgate with another scope
	summaries []forge.Remark
	replies   map[string][]forge.Ref // by key
	reviews   []mark
	drafts    []int64 // our own trials, left by a run that was cut short
}

// A thread is one that lensgate started, for a finding.
type thread struct {
	forge.Thread
	mark mark
	text string // of its first remark, after the mark
}

func (t *thread) ref() forge.Ref { return forge.Ref{ID: t.ID, InThread: true} }

// markOf returns a remark's mark if our own login wrote it, since anyone can type one.
func (p *Poster) markOf(r forge.Remark) (m mark, text string, ok bool) {
	ours := strings.EqualFold(r.Author, p.Self) || p.Self == "" && r.Bot
	if !ours {
		return mark{}, "", false
	}
	return readMark(r.Body)
}

// Read reads the comments and the threads. With an error, the page has what could be read.
func (p *Poster) Read(ctx context.Context) (*Page, error) {
	page := &Page{replies: map[string][]forge.Ref{}}
	remarks, err := p.Forge.Comments(ctx, p.Number)
	if err != nil {
		return page, fmt.Errorf("read the comments: %w", err)
	}
	for _, remark := range remarks {
		p.addRemark(page, remark, 0)
	}
	threads, err := p.Forge.Threads(ctx, p.Number)
	if err != nil {
		return page, fmt.Errorf("read the threads: %w", err)
	}
	for _, t := range threads {
		m, text, _ := p.markOf(t.Remarks[0])
		if m.Kind == findingMark && m.Scope != p.Scope {
			page.foreign = append(page.foreign, t.ID)
			continue
		}
		if m.Kind == findingMark {
			page.threads = append(page.threads, &thread{Thread: t, mark: m, text: text})
		}
		for _, remark := range t.Remarks {
			p.addRemark(page, remark, t.ID)
		}
	}
	slices.SortStableFunc(page.Commands, func(a, b forge.Comment) int { return a.At.Compare(b.At) })
	return page, nil
}

func (p *Poster) addRemark(page *Page, remark forge.Remark, thread int64) {
	comment := remark.Comment(thread)
	m, _, ours := p.markOf(remark)
	switch {
	case len(comment.Commands) > 0:
		page.Commands = append(page.Commands, comment)
	case !ours || m.Scope != p.Scope:
	case m.Kind == summaryMark && thread == 0:
		page.summaries = append(page.summaries, remark)
	case m.Kind == replyMark:
		page.replies[m.Key] = append(page.replies[m.Key], comment.Ref())
	}
}

// readAll is [Poster.Read] with the reviews, which only posting needs.
func (p *Poster) readAll(ctx context.Context) (*Page, error) {
	page, err := p.Read(ctx)
	if err != nil {
		return nil, err
	}
	reviews, err := p.Forge.Reviews(ctx, p.Number)
	if err != nil {
		return nil, fmt.Errorf("read the reviews: %w", err)
	}
	for _, review := range reviews {
		m, _, _ := p.markOf(review.Remark)
		switch {
		case m.Kind != reviewMark || m.Scope != p.Scope:
		case review.Draft:
			page.drafts = append(page.drafts, review.ID)
		default:
			page.reviews = append(page.reviews, m)
		}
	}
	return page, nil
}

func (page *Page) thread(id int64) *thread {
	for _, t := range page.threads {
		if t.ID == id {
			return t
		}
	}
	return nil
}

// FindingOf returns the id of the finding in whose thread a comment was written, or "". A thread
// may have passed to another finding since, and a waiver in it must not pass with it.
func (page *Page) FindingOf(c forge.Comment) string {
	t := page.thread(c.Thread)
	if t == nil {
		return ""
	}
	for _, f := range t.mark.Former {
		if c.ID <= f.Until {
			return f.ID
		}
	}
	return t.mark.ID
}

// IsForAnother reports whether a comment is in the thread of another lensgate's finding.
func (page *Page) IsForAnother(c forge.Comment) bool { return slices.Contains(page.foreign, c.Thread) }

// Before returns what was said after the finding and before a comment in its thread, newest first.
func (page *Page) Before(c forge.Comment) (said []string) {
	t := page.thread(c.Thread)
	if t == nil {
		return nil
	}
	for _, remark := range t.Remarks[1:] {
		if remark.ID == c.ID {
			break
		}
		text, _ := cutKeys(remark.Body)
		if _, unmarked, ok := readMark(text); ok {
			text = unmarked
		}
		said = slices.Insert(said, 0, remark.Author+": "+strings.Join(strings.Fields(text), " "))
	}
	return said
}

// HasReplyTo reports whether lensgate has replied to a comment.
func (page *Page) HasReplyTo(c forge.Comment) bool { return len(page.replies[replyKey(c)]) > 0 }

func replyKey(c forge.Comment) string {
	if c.Thread != 0 {
		return fmt.Sprint("remark ", c.ID)
	}
	return fmt.Sprint("comment ", c.ID)
}
