/** A client that knows only docs/reference/protocol.md, and the tests in which it keeps the rules and breaks them. */
package dev.weft.system.raw;
