@untraced
Feature: The manual
  What the README and the docs show can be typed in, and works.

  Rule: Every example runs

    Scenario: The shell and Python examples, each in a fresh repository
      Then every sh and python block of the README and the docs runs

    Scenario: The settings for Claude Code, and the lines for cron and systemd
      Given a repository
      Then the hook's settings and the scheduled commands in "docs/agents.md" work
