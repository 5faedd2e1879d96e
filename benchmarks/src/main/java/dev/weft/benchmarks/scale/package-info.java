/** What many subscriptions, subjects and clients cost. */
@NullMarked
package dev.weft.benchmarks.scale;

import org.jspecify.annotations.NullMarked;
