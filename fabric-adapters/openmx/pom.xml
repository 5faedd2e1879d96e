<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>weft-fabric-openmx</artifactId>
  <description>The omx:// fabric: Open-MX in raw Ethernet frames.</description>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <weft.test.flags>--enable-native-access=ALL-UNNAMED</weft.test.flags>
    <!-- Native calls allocate, and are slow, until they are optimised. -->
    <weft.test.tier>4</weft.test.tier>
    <weft.internal>false</weft.internal>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-fabric-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-fabric-tck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- A running JVM cannot enter a user namespace, so the tests' JVM is started in one. -->
      <id>test-in-namespace</id>
      <activation>
        <os><name>linux</name></os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <jvm>${project.basedir}/src/test/bin/java</jvm>
              <!-- These tests mostly wait, and each JVM has interfaces of its own. -->
              <forkCount>2</forkCount>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
