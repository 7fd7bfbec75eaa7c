"""Entities, policies, errors and ports. Nothing here touches the disk or starts a process."""
