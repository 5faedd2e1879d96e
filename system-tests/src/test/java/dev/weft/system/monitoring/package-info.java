/** The dashboards and alerts against a real Prometheus. */
package dev.weft.system.monitoring;
