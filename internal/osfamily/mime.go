package osfamily

import (
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"unicode"

	"github.com/ekskit/ekskit/internal/token"
)

type part struct{ contentType, body string }

const shellScript = "text/x-shellscript"

func multipartDocument(parts []part, encodeAtDeploy func(string) string) string {
	if len(parts) == 0 {
		return ""
	}
	// A random boundary would roll the nodes at every deploy.
	boundary := "==EKSKIT=="
	for n := 1; slices.ContainsFunc(parts, func(p part) bool { return strings.Contains(p.body, boundary) }); n++ {
		boundary = fmt.Sprintf("==EKSKIT%d==", n)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=%q\r\n\r\n", boundary)
	writer := multipart.NewWriter(&out)
	must(writer.SetBoundary(boundary))
	for _, p := range parts {
		header, body := p.encoded(encodeAtDeploy)
		w, err := writer.CreatePart(header)
		must(err)
		_, err = w.Write([]byte(body))
		must(err)
	}
	must(writer.Close())
	return out.String()
}

func (p part) encoded(encodeAtDeploy func(string) string) (textproto.MIMEHeader, string) {
	header := textproto.MIMEHeader{"Content-Type": {p.contentType}}
	if !strings.HasPrefix(p.contentType, "text/") || isASCII(p.body) {
		return header, p.body
	}
	header.Set("Content-Type", p.contentType+"; charset=utf-8")
	// A MIME body is ASCII unless it says otherwise, and base64 is what every reader decodes.
	header.Set("Content-Transfer-Encoding", "base64")
	if token.In(p.body) {
		return header, encodeAtDeploy(p.body)
	}
	var lines []string
	for line := range slices.Chunk([]byte(p.body), 57) {
		lines = append(lines, base64.StdEncoding.EncodeToString(line))
	}
	return header, strings.Join(lines, "\r\n")
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

// must is for encoders that write known types to memory.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// readMultipart returns the parts that it can read, and why it cannot read more.
func readMultipart(document string) (parts []part, err error) {
	message, err := mail.ReadMessage(strings.NewReader(strings.TrimSpace(document)))
	if err != nil {
		return nil, err
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	for reader := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		next, err := reader.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the closing boundary is missing
			return parts, nil
		} else if err != nil {
			return parts, err
		}
		body, err := io.ReadAll(next)
		if strings.EqualFold(next.Header.Get("Content-Transfer-Encoding"), "base64") {
			body, _ = base64.StdEncoding.DecodeString(strings.TrimSpace(string(body))) // a token leaves nothing to read
		}
		contentType, _, _ := strings.Cut(next.Header.Get("Content-Type"), ";")
		if parts = append(parts, part{strings.TrimSpace(contentType), string(body)}); err != nil {
			return parts, err
		}
	}
}
