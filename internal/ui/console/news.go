package console

import (
	"cmp"
	"context"
	"html/template"

	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// newsReply is what has changed since a page was made, or last asked.
type newsReply struct {
	// Moved is set for a page of changes that no longer shows the present content.
	Moved    bool     `json:"moved"`
	Notices  []string `json:"notices"`
	Comment  int64    `json:"comment"` // the id of the newest
	Revision string   `json:"revision"`
	Review   string   `json:"review"` // the id of the latest
	Said     string   `json:"said"`   // see [pageState.AnnotationsDigest]
	// Parts has the content of elements, by their ids.
	Parts map[string]template.HTML `json:"parts"`
	// Findings has whole elements, by their ids, for a page of changes.
	Findings map[string]template.HTML `json:"findings"`
}

// news is what a page asks for every few seconds. The page names its tab and its revision,
// and gets its body again only if that has changed.
func (c *Console) news(r request) (reply, error) {
	c.askForge()
	f, err := c.loadState(r, "")
	if err != nil {
		return reply{}, err
	}
	version := r.FormValue("v")
	news := newsReply{Moved: version != "" && (r.outdated != nil || version != r.Version), Revision: f.Revision}
	news.Said = f.AnnotationsDigest()
	news.Notices, news.Comment = c.notices(r, f.Forge)
	if f.Latest != nil {
		news.Review = f.Latest.ID
	}
	news.Parts = map[string]template.HTML{
		"run":     c.renderPart("run", c.runView(f)),
		"tests":   c.renderPart("tests", c.desk.Tests(r.Context())),
		"reading": c.renderPart("reading", c.readingState(r)),
		"drafts":  c.renderPart("draftCount", f.Drafts),
	}
	if r.FormValue("revision") == f.Revision {
		return reply{data: news}, nil
	}

	news.Parts["choices"] = c.renderPart("choices", f)
	news.Parts["state"] = c.renderPart("state", f)
	news.Parts["outdated"] = c.renderPart("outdated", f)
	tabs := map[string]handler{"Summary": c.summary, "Reviews": c.reviews, "Regions": c.regions}
	handle := tabs[r.FormValue("tab")]
	if handle != nil {
		tab, err := handle(r)
		if err != nil {
			return reply{}, err
		}
		news.Parts["body"] = c.renderPart(tab.template+"Body", tab.data)
	} else if !news.Moved {
		news.Findings = map[string]template.HTML{}
		for _, finding := range f.Findings {
			news.Findings["finding-"+finding.ID] = c.renderPart("finding", finding)
		}
	}
	return reply{data: news}, nil
}

// askForge has the forge asked in the background, so that a slow one holds up no other news.
func (c *Console) askForge() {
	select {
	case c.forgeWanted <- struct{}{}:
	default: // It is being asked already.
	}
}

// followForge asks the forge whenever a page has wanted news of it, until the console ends.
func (c *Console) followForge(ctx context.Context) {
	for {
		select {
		case <-c.forgeWanted:
			c.desk.Conversation(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// notices returns what the forge has that a page has not been told, and the id of the newest comment.
func (c *Console) notices(r request, conversation desk.Conversation) (notices []string, newest int64) {
	notices = append([]string{}, c.desk.Notices(r.Context(), conversation)...)
	known := formInt(r, "comment")
	newest = known
	for _, t := range conversation.Threads {
		for _, remark := range t.Remarks {
			if remark.ID > known && remark.Author != conversation.Login {
				notices = append(notices, render.Inert("New remark by "+cmp.Or(remark.Author, "someone")+" on "+t.File+"."))
			}
			newest = max(newest, remark.ID)
		}
	}
	return notices, newest
}
