package gitlab

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// FormerHeads implements [forge.HeadLister].
func (c *Client) FormerHeads(ctx context.Context, number int) ([]string, error) {
	versions, err := c.versions(ctx, number)
	var heads []string
	for _, v := range versions {
		if forge.IsCommit(v.HeadCommitSHA) && !slices.Contains(heads, v.HeadCommitSHA) {
			heads = append(heads, v.HeadCommitSHA)
		}
	}
	return heads, err
}

// OwnStatuses implements [forge.Recorder]. A head's statuses may be on GitLab's test merges of it.
func (c *Client) OwnStatuses(ctx context.Context, commit, name string) ([]forge.PostedStatus, error) {
	self, err := c.self(ctx)
	if err != nil {
		return nil, err
	}
	merges, err := c.testMerges(ctx, commit)
	if err != nil {
		return nil, err
	}
	var all []api.CommitStatus
	for _, place := range append(merges, commit) {
		path := c.path("repository/commits/%s/statuses", place)
		some, err := list[api.CommitStatus](ctx, c, path, url.Values{"name": {name}, "all": {"true"}})
		if err != nil && !isAnswer(err, http.StatusNotFound, "Commit") { // GitLab has let go of that commit
			return nil, err
		}
		all = append(all, some...)
	}
	slices.SortFunc(all, func(a, b api.CommitStatus) int { return cmp.Compare(a.ID, b.ID) })
	var own []forge.PostedStatus
	for _, status := range all {
		if status.Author.ID == self.ID && status.CreatedAt != nil {
			own = append(own, forge.PostedStatus{Text: status.Description, At: *status.CreatedAt})
		}
	}
	return own, nil
}

// testMerges returns the commits of the merged-result pipelines that ran for a head of
// the merge request which was read last. It looks at all its pipelines,
// since a force-push can return to a head.
func (c *Client) testMerges(ctx context.Context, head string) ([]string, error) {
	number := c.lastNumber.Load()
	if number == 0 {
		return nil, nil
	}
	path := c.path("merge_requests/%d/pipelines", number)
	pipelines, err := list[api.PipelineInfo](ctx, c, path, nil)
	var merges []string
	for _, p := range pipelines {
		isTestMerge := strings.HasPrefix(p.Ref, "refs/merge-requests/") && strings.HasSuffix(p.Ref, "/merge")
		if !isTestMerge || slices.Contains(merges, p.SHA) {
			continue
		}
		merged, err := c.mergedHead(ctx, strconv.FormatInt(p.ProjectID, 10), p.SHA)
		if err != nil && statusOf(err) != http.StatusNotFound {
			return nil, err
		}
		if merged == head {
			merges = append(merges, p.SHA)
		}
	}
	return merges, err
}

const recordFile = "lensgate.txt"

var uploadAddress = regexp.MustCompile(`[0-9a-f]{10,64}/lensgate\.txt$`)

// Keep implements [forge.Recorder], with an upload that no comment links to.
func (c *Client) Keep(ctx context.Context, _, _, text string) (address string, err error) {
	var form bytes.Buffer
	writer := multipart.NewWriter(&form)
	file, _ := writer.CreateFormFile("file", recordFile) // writing to memory cannot fail
	_, _ = file.Write([]byte(text))
	_ = writer.Close()
	r := request{method: http.MethodPost, path: c.path("uploads"), body: encoded{writer.FormDataContentType(), form.Bytes()}}
	kept, _, err := call[api.ProjectMarkdownUploadedFile](ctx, c, r)
	address = uploadAddress.FindString(kept.URL)
	if err == nil && address == "" {
		err = fmt.Errorf("GitLab gave the upload the address %.100q, which lensgate cannot read back", kept.URL)
	}
	return address, err
}

// Kept implements [forge.Recorder].
func (c *Client) Kept(ctx context.Context, _, address string) (string, error) {
	if address == "" || uploadAddress.FindString(address) != address {
		return "", forge.ErrGone
	}
	got, err := c.send(ctx, request{method: http.MethodGet, path: c.path("uploads/%s", address), download: true})
	if statusOf(err) == http.StatusNotFound {
		return "", forge.ErrGone
	}
	return string(got.body), err
}
