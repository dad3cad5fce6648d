package action

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/state/store"
)

const (
	stateFile    = "state/store.json.gz" // in the job's directory, the cache and the artifact
	largestState = 512 << 20
)

// carrier keeps a change's store in one file. action.yml puts that in the cache,
// where the event may, and in an artifact, which any later run can fetch.
type carrier struct {
	*job
	store  store.Store
	github *github.Client
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Restore trusts an artifact only if it has the digest that our own check run
// recorded. A fork's run can make an artifact, but not a check run.
func (c *carrier) Restore(ctx context.Context, last hosted.Pointer) {
	data, _ := os.ReadFile(filepath.Join(c.dir, stateFile)) // from the cache, if there was one
	if last.SHA256 != "" && digest(data) != last.SHA256 {
		fetched, err := c.github.ArtifactFile(ctx, last.Run, last.Artifact, stateFile, largestState)
		if err == nil && digest(fetched) != last.SHA256 {
			err = errors.New("its content is not what the check recorded")
		}
		if err == nil {
			data = fetched
		} else {
			c.log("the last run's artifact is of no use, which may cost a review; fetching one needs actions: read (%v)", err)
		}
	}
	if len(data) == 0 {
		return
	}
	if err := c.unpack(ctx, data); err != nil {
		c.log("the saved state is of no use, which may cost a review (%v)", err)
	}
}

func (c *carrier) unpack(ctx context.Context, data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	var records map[string]string
	if err := json.NewDecoder(io.LimitReader(unzipped, largestState)).Decode(&records); err != nil {
		return err
	}
	for key, record := range records {
		if err := c.store.Put(ctx, key, []byte(record)); err != nil {
			return err
		}
	}
	return nil
}

// Pack implements [hosted.Carrier].
func (c *carrier) Pack(ctx context.Context) hosted.Pointer {
	data, err := c.pack(ctx)
	if err == nil && data != nil {
		err = c.write(stateFile, data)
	}
	if err != nil {
		c.log("warning: the state was not saved, which may cost the next run a review (%v)", err)
	}
	if err != nil || data == nil {
		return hosted.Pointer{}
	}
	run, _ := strconv.ParseInt(c.env.Get("GITHUB_RUN_ID"), 10, 64)
	return hosted.Pointer{Run: run, Artifact: c.artifact(), SHA256: digest(data)}
}

// pack returns nil for an empty store.
func (c *carrier) pack(ctx context.Context) ([]byte, error) {
	keys, err := c.store.List(ctx, "")
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	records := map[string]string{}
	for _, key := range keys {
		record, err := c.store.Get(ctx, key)
		if err != nil {
			return nil, err
		}
		records[key] = string(record)
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	err = errors.Join(json.NewEncoder(zipped).Encode(records), zipped.Close())
	return packed.Bytes(), err
}

// artifact names this job's artifact. Names must differ between the jobs and
// attempts of one run.
func (j *job) artifact() string {
	if j.artifactName == "" {
		j.artifactName = "lensgate-" + strings.ToLower(rand.Text()[:8])
	}
	return j.artifactName
}
