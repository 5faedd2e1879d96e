/**
 * {@code weft bench} and its harness. The harness knows a messaging system only as a {@link dev.weft.cli.bench.Bus}, so
 * the same code measures Weft and the systems that it is compared with. It is not an API for applications.
 */
@NullMarked
package dev.weft.cli.bench;

import org.jspecify.annotations.NullMarked;
