/** The systems that Weft is compared with, each set up as its documentation advises. */
@NullMarked
package dev.weft.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
