<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.weft</groupId>
  <artifactId>jnats-suite</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>What the script beside this fetches. It is no module of the build.</description>

  <dependencies>
    <dependency><groupId>io.nats</groupId><artifactId>jnats</artifactId><version>2.26.2</version></dependency>
    <dependency><groupId>io.nats</groupId><artifactId>jnats</artifactId><version>2.26.2</version><classifier>tests</classifier></dependency>
    <dependency><groupId>io.nats</groupId><artifactId>jnats-server-runner</artifactId><version>3.0.1</version></dependency>
    <dependency><groupId>nl.jqno.equalsverifier</groupId><artifactId>equalsverifier</artifactId><version>3.12.3</version></dependency>
    <dependency><groupId>org.junit.platform</groupId><artifactId>junit-platform-console-standalone</artifactId><version>1.14.3</version></dependency>
  </dependencies>
</project>
