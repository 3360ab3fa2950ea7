package adapter

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAnyFailureToReadIsAReplyCutShort(t *testing.T) {
	res := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(errors.New("stream error: INTERNAL_ERROR")))}
	err := receive(res, func(res *http.Response) error {
		_, err := io.ReadAll(res.Body)
		return err
	})
	if said := (&Provider{Address: &url.URL{}}).explain(err).Error(); !strings.Contains(said, "cut short") || !strings.HasSuffix(said, "send the message again") {
		t.Error(said)
	}
}
