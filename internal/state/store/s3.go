package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/lensgate/lensgate/internal/state/cloud"
)

// S3 is a store in a bucket, on AWS or a compatible server.
type S3 struct {
	client         *s3.Client
	bucket, prefix string
}

// ReadsAtOnce is how many records a reader of the whole store should fetch at a time.
const ReadsAtOnce = 64

// s3Timeout bounds one operation, retries included.
const s3Timeout = 2 * time.Minute

func openS3(ctx context.Context, location string, getenv func(string) string) (Store, error) {
	cfg, err := cloud.Config(ctx, "S3", getenv)
	if err != nil {
		return nil, err
	}
	bucket, prefix, _ := strings.Cut(location, "/")
	prefix = strings.Trim(prefix, "/")
	if prefix != "" {
		prefix += "/"
	}
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		// Compatible servers want path-style addresses, and may refuse checksums.
		o.UsePathStyle = o.BaseEndpoint != nil
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		// S3 gives this error when two conditional writes collide. The retry finds out which of them won.
		o.Retryer = retry.AddWithErrorCodes(retry.AddWithMaxAttempts(o.Retryer, 5), "ConditionalRequestConflict")
		// The SDK keeps ten idle connections, so a bulk read would keep closing and making the others.
		if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = client.WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = ReadsAtOnce })
		}
	})
	return &S3{client: client, bucket: bucket, prefix: prefix}, nil
}

// Locate implements [Store].
func (s *S3) Locate(key string) string { return "s3://" + s.bucket + "/" + s.prefix + key }

// Link returns an address from which anyone can get a record for a while. It also
// expires with the credentials that signed it.
func (s *S3) Link(ctx context.Context, key string, life time.Duration) (string, error) {
	input := &s3.GetObjectInput{Bucket: &s.bucket, Key: aws.String(s.prefix + key)}
	request, err := s3.NewPresignClient(s.client).PresignGetObject(ctx, input, s3.WithPresignExpires(life))
	if err != nil {
		return "", err
	}
	return request.URL, nil
}

// do runs one operation on a key, and puts its error in the store's terms.
func (s *S3) do(ctx context.Context, key string, operation func(context.Context, *string) error) error {
	if err := checkKey(key); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s3Timeout)
	defer cancel()
	return s.translateError(key, operation(ctx, aws.String(s.prefix+key)))
}

func (s *S3) translateError(key string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*types.NoSuchKey)): // A missing bucket is a 404 too, but must not pass for an empty store.
		err = fs.ErrNotExist
	case httpStatus(err) == http.StatusForbidden:
		err = fmt.Errorf("%w; the credentials need s3:GetObject, PutObject, DeleteObject and ListBucket", err)
	}
	return fmt.Errorf("%s: %w", s.Locate(key), err)
}

func httpStatus(err error) int {
	var response *awshttp.ResponseError
	if errors.As(err, &response) {
		return response.HTTPStatusCode()
	}
	return 0
}

// Get implements [Store].
func (s *S3) Get(ctx context.Context, key string) (data []byte, err error) {
	err = s.do(ctx, key, func(ctx context.Context, key *string) error {
		object, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: key})
		if err != nil {
			return err
		}
		data, err = io.ReadAll(object.Body)
		return errors.Join(err, object.Body.Close())
	})
	return data, err
}

// Put implements [Store].
func (s *S3) Put(ctx context.Context, key string, data []byte) error {
	return s.do(ctx, key, func(ctx context.Context, key *string) error {
		_, err := s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &s.bucket, Key: key, Body: bytes.NewReader(data)})
		return err
	})
}

// Create implements [Store].
func (s *S3) Create(ctx context.Context, key string, data []byte) error {
	return s.do(ctx, key, func(ctx context.Context, key *string) error {
		writer := rand.Text()
		_, err := s.client.PutObject(ctx, &s3.PutObjectInput{
			Bucket:      &s.bucket,
			Key:         key,
			Body:        bytes.NewReader(data),
			IfNoneMatch: aws.String("*"),
			Metadata:    map[string]string{"writer": writer},
		})
		if httpStatus(err) != http.StatusPreconditionFailed {
			return err
		}
		// If the response to a write is lost, the retry finds the object there. The metadata shows whether it is our own.
		head, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket, Key: key})
		if err == nil && head.Metadata["writer"] != writer {
			return fs.ErrExist
		}
		return err
	})
}

// List implements [Store].
func (s *S3) List(ctx context.Context, prefix string) ([]string, error) {
	var keys []string
	input := &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: aws.String(s.prefix + prefix)}
	pages := s3.NewListObjectsV2Paginator(s.client, input)
	for pages.HasMorePages() {
		ctx, cancel := context.WithTimeout(ctx, s3Timeout)
		page, err := pages.NextPage(ctx)
		cancel()
		if err != nil {
			return nil, s.translateError(prefix, err)
		}
		for _, object := range page.Contents {
			keys = append(keys, strings.TrimPrefix(aws.ToString(object.Key), s.prefix))
		}
	}
	slices.Sort(keys)
	return keys, nil
}

// Delete implements [Store].
func (s *S3) Delete(ctx context.Context, key string) error {
	return s.do(ctx, key, func(ctx context.Context, key *string) error {
		_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.bucket, Key: key})
		return err
	})
}
