package comments

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
)

// WithKeys returns what a person wrote with hidden keys, by which it is known again. They come
// last, so that a comment that opens with a command still does.
func WithKeys(text string, keys ...string) string {
	return strings.TrimLeft(text+"\n\n"+strings.TrimSpace(mark{Kind: sentMark, Keys: keys}.on("")), "\n")
}

// cutKeys undoes [WithKeys].
func cutKeys(body string) (text string, keys []string) {
	body = strings.TrimRight(body, " \r\n")
	lastLine := strings.LastIndexByte(body, '\n') + 1
	m, _, _ := readMark(body[lastLine:])
	if m.Kind == sentMark {
		return strings.TrimRight(body[:lastLine], "\r\n"), m.Keys
	}
	return body, nil
}

// A Discussion is all that has been said on a pull request, as a person reads it: without hidden marks.
type Discussion struct {
	Threads []forge.Thread
	// General has the comments and the reviews' summaries, which are on no line.
	General []forge.Remark
	// Sent has the keys of what the reader has posted through [WithKeys].
	Sent map[string]bool
}

// Discuss reads a pull request for a person. If their login is "", anyone's keys count as theirs.
func Discuss(ctx context.Context, f forge.Forge, number int, login string) (Discussion, error) {
	threads, err := f.Threads(ctx, number)
	if err != nil {
		return Discussion{}, fmt.Errorf("read the threads: %w", err)
	}
	general, err := f.Comments(ctx, number)
	if err != nil {
		return Discussion{}, fmt.Errorf("read the comments: %w", err)
	}
	reviews, err := f.Reviews(ctx, number)
	if err != nil {
		return Discussion{}, fmt.Errorf("read the reviews: %w", err)
	}
	for _, review := range reviews {
		if !review.Draft {
			general = append(general, review.Remark)
		}
	}

	d := Discussion{Threads: threads, Sent: map[string]bool{}}
	for _, t := range threads {
		for i, remark := range t.Remarks {
			t.Remarks[i] = d.unmark(remark, login)
		}
	}
	listed := map[forge.Remark]bool{} // Some forges list a review's summary among the comments too.
	for _, remark := range general {
		remark = d.unmark(remark, login)
		identity := forge.Remark{ID: remark.ID, Body: remark.Body}
		if remark.Body != "" && !listed[identity] {
			listed[identity] = true
			d.General = append(d.General, remark)
		}
	}
	slices.SortStableFunc(d.General, func(a, b forge.Remark) int { return a.At.Compare(b.At) })
	return d, nil
}

// unmark returns a remark without its marks, and notes its keys if the reader wrote it.
func (d Discussion) unmark(remark forge.Remark, login string) forge.Remark {
	text, keys := cutKeys(remark.Body)
	if login == "" || strings.EqualFold(remark.Author, login) {
		for _, key := range keys {
			d.Sent[key] = true
		}
	}
	if _, unmarked, ok := readMark(text); ok {
		text = strings.Replace(unmarked, bannerEnd+"\n\n", "", 1)
	}
	remark.Body = text
	return remark
}
