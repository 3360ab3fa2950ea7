// Package demo holds the two built-in MCP servers, in its subpackages orbit and storeops.
// Both are plain SDK servers that know no policy, and whose annotations say truly what each tool does.
package demo
