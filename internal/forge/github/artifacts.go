package github

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	api "github.com/google/go-github/v60/github"
)

// ArtifactFile returns one file, of at most limit bytes, from an artifact of a
// workflow run. Any run can make an artifact of any name, so check what it holds.
func (c *Client) ArtifactFile(ctx context.Context, run int64, artifact, file string, limit int64) ([]byte, error) {
	artifacts, err := listAll(func(o api.ListOptions) ([]*api.Artifact, *api.Response, error) {
		page, response, err := c.api.Actions.ListWorkflowRunArtifacts(ctx, c.owner, c.name, run, &o)
		if err != nil {
			return nil, nil, err
		}
		return page.Artifacts, response, nil
	})
	if err != nil {
		return nil, err
	}
	for _, a := range artifacts {
		if a.GetName() == artifact && !a.GetExpired() {
			return c.unzip(ctx, a.GetID(), file, limit)
		}
	}
	return nil, fmt.Errorf("run %d has no artifact %s", run, artifact)
}

func (c *Client) unzip(ctx context.Context, id int64, name string, limit int64) ([]byte, error) {
	address, _, err := c.api.Actions.DownloadArtifact(ctx, c.owner, c.name, id, 1)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: newTransport("", "")}).Do(request) // the address is its own credential
	if err != nil {
		return nil, fmt.Errorf("download artifact %d: the storage did not answer", id)
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, limit))
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("artifact %d (status %d): %w", id, response.StatusCode, err)
	}
	file, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit))
}
