package console

import (
	"errors"
	"slices"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
)

func (c *Console) mark(r request) (reply, error) {
	set, ids := desk.Set(r.FormValue("set")), r.Form["id"]
	if set != desk.Read && set != desk.Seen && (set != desk.Flags || !slices.Equal(ids, []string{desk.Focus})) {
		return reply{}, errors.New("there is no such mark")
	}
	return reply{}, c.desk.Mark(r.Context(), set, r.FormValue("on") != "", ids...)
}

func (c *Console) preview(r request) (reply, error) {
	return reply{"html", page.Markdown(r.FormValue("body"))}, nil
}

func (c *Console) draft(r request) (reply, error) {
	given := desk.Draft{Body: r.FormValue("body"), File: r.FormValue("file"), Line: int(number(r, "line")), ReplyTo: number(r, "thread")}
	draft, err := c.desk.AddDraft(r.Context(), r.Snapshot, desk.Person, given)
	if old := r.FormValue("replaces"); err == nil && old != "" {
		err = c.desk.Discard(r.Context(), old)
	}
	return reply{"draft", draft}, err
}

func (c *Console) discard(r request) (reply, error) {
	return reply{}, c.desk.Discard(r.Context(), r.FormValue("id"))
}

func (c *Console) sendBox(r request) (reply, error) {
	type listed struct {
		desk.Draft
		Anchored bool
	}
	data := struct {
		desk.Conversation
		Drafts []listed
	}{Conversation: c.desk.Conversation(r.Context())}
	drafts, err := c.desk.Drafts(r.Context())
	for _, d := range drafts {
		data.Drafts = append(data.Drafts, listed{d, c.desk.Anchored(r.Context(), data.Conversation, d)})
	}
	return reply{"send", data}, err
}

func (c *Console) send(r request) (reply, error) {
	// Not the request's context: a tab that is closed must not leave a send half known.
	said, err := c.desk.Send(c.life, desk.Batch{
		Pull: int(number(r, "pull")), Head: r.FormValue("head"), Drafts: r.Form["draft"],
		Kind: forge.ReviewKind(r.FormValue("kind")), Summary: r.FormValue("summary"),
	})
	return reply{"sent", said}, err
}
