/** The Helm chart, against a real API server. */
package dev.weft.system.kubernetes;
