/** A client that knows only docs/protocol.md, and the tests in which it keeps the rules and breaks them. */
package dev.weft.system.raw;
