package osfamily_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/osfamily"
)

func TestScriptWithATokenIsEncodedAtDeploy(t *testing.T) {
	const script, token = "#!/bin/sh\necho größe ${Token[a.1]}\n", "${Token[encoded.2]}"
	var deferred string
	data := render(new(check.List), osfamily.AL2023, osfamily.Input{Scripts: []string{script}, Base64: func(text string) string { deferred = text; return token }})
	assert.Regexp(t, `^[[:ascii:]]+$`, data)
	deployed := strings.Replace(data, token, base64.StdEncoding.EncodeToString([]byte(deferred)), 1)
	assert.Equal(t, []part{{shellScript, script}}, parseMIME(t, deployed))
}
