package console

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
)

func (c *Console) mark(r request) (reply, error) {
	set, ids := desk.Set(r.FormValue("set")), r.Form["id"]
	isViewFlag := set == desk.Flags && (slices.Equal(ids, []string{desk.Focus}) || slices.Equal(ids, []string{desk.Split}))
	if set != desk.Read && set != desk.Seen && !isViewFlag {
		return reply{}, errors.New("there is no such mark")
	}
	return reply{}, c.desk.Mark(r.Context(), set, r.FormValue("on") != "", ids...)
}

func (c *Console) preview(r request) (reply, error) {
	return reply{"html", page.Markdown(r.FormValue("body"))}, nil
}

// AnnotationsDigest changes with the latest review and with the forge's comments. A page of changes then redraws its steps.
func (f pageState) AnnotationsDigest() string {
	parts := []string{fmt.Sprint(f.Forge.Threads, f.Forge.General)}
	if f.Latest != nil {
		parts = append(parts, f.Latest.ID)
	}
	return digest.Short(parts...)
}

// draftView is a draft as a page shows it.
type draftView struct {
	desk.Draft
	// Where names its lines as they are now.
	Where string
	// IsDetached is set if it is not shown below its lines, and so quotes them.
	IsDetached bool

	last int // its last line now, or 0
}

func (v *view) draftView(d desk.Draft) draftView {
	span, found := v.Locate(d)
	if !found && d.Line > 0 {
		return draftView{Draft: d, Where: d.Lines() + " of an earlier version", IsDetached: true}
	}
	return draftView{Draft: d, Where: desk.NameLines(span, d.Old), last: span.Last}
}

func (c *Console) draft(r request) (reply, error) {
	id := r.FormValue("replaces")
	if id != "" {
		draft, err := c.desk.Reword(r.Context(), id, r.FormValue("body"))
		return reply{"draft", r.draftView(draft)}, err
	}
	draft, err := c.desk.AddDraft(r.Context(), r.Snapshot, desk.Person, desk.Draft{
		Body:    r.FormValue("body"),
		ReplyTo: formInt(r, "thread"),
		File:    r.FormValue("file"),
		Start:   int(formInt(r, "start")),
		Line:    int(formInt(r, "line")),
		Old:     r.FormValue("side") == "old",
	})
	return reply{"draft", r.draftView(draft)}, err
}

func (c *Console) discard(r request) (reply, error) {
	return reply{}, c.desk.Discard(r.Context(), r.FormValue("id"))
}

func (c *Console) sendBox(request) (reply, error) {
	// The request's context is not used, so that closing the box early does not count as a failure of the forge.
	box, err := c.desk.Outbox(c.lifetime)
	return reply{"send", box}, err
}

func coverOf(r request) desk.Cover {
	return desk.Cover{ID: r.FormValue("cover"), Kind: forge.ReviewKind(r.FormValue("kind")), Summary: r.FormValue("summary")}
}

func (c *Console) keepCover(r request) (reply, error) {
	return reply{}, c.desk.KeepCover(r.Context(), coverOf(r))
}

func (c *Console) send(r request) (reply, error) {
	// The request's context is not used, so that closing the tab does not cut a send short with its outcome unknown.
	message, err := c.desk.Send(c.lifetime, desk.Submission{
		Pull:    int(formInt(r, "pull")),
		Head:    r.FormValue("head"),
		Drafts:  r.Form["draft"],
		Cover:   coverOf(r),
		Repeats: r.Form["repeat"],
	})
	if err == nil {
		c.desk.Conversation(c.lifetime) // The page is about to show the new threads.
	}
	return reply{"sent", message}, err
}
