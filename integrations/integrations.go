// Package integrations holds the files that `deskhand install` gives to agent hosts.
package integrations

import "embed"

// DSH is the plugin for DeepSeek Harness, in the folder dsh.
//
//go:embed dsh/*.js dsh/lib dsh/package.json dsh/cordis.patch.yml dsh/README.md
var DSH embed.FS

// Qwen is the extension for Qwen Code, in the folder qwen.
//
//go:embed qwen
var Qwen embed.FS
