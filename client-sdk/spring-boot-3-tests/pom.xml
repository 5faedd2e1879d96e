<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>3.5.16</version>
    <relativePath/>
  </parent>

  <groupId>dev.weft</groupId>
  <artifactId>weft-spring-boot-3-tests</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>Runs the compiled tests of the starter and the binder again, with the libraries that a service on Spring Boot 3.5 gets.</description>

  <modules>
    <module>starter</module>
    <module>binder</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- A module names the one whose tests it runs, and the few of them that run without -Dextended. -->
    <weft.tested/>
    <weft.tests/>
    <weft.included>${weft.tests}</weft.included>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-test</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-validation</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <executions>
            <execution>
              <id>on-spring-boot-3</id>
              <phase>test</phase>
              <goals><goal>test</goal></goals>
            </execution>
          </executions>
          <configuration>
            <testClassesDirectory>${weft.tested}/target/test-classes</testClassesDirectory>
            <workingDirectory>${weft.tested}</workingDirectory>
            <includes><include>${weft.included}</include></includes>
            <excludedGroups>spring-boot-4</excludedGroups>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <forkedProcessTimeoutInSeconds>900</forkedProcessTimeoutInSeconds>
            <argLine>--add-opens java.base/jdk.internal.misc=ALL-UNNAMED -XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>extended</id>
      <activation>
        <property><name>extended</name></property>
      </activation>
      <properties>
        <weft.included>*Test</weft.included>
      </properties>
    </profile>
  </profiles>
</project>
