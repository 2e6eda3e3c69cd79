name: ROS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    runs-on: ubuntu-latest
    container: ros:${{ matrix.distribution }}-ros-base
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        distribution: [humble, jazzy, kilted, lyrical]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/robo_ml
      - name: Install dependencies
        run: |
          apt-get update
          rosdep update --rosdistro ${{ matrix.distribution }}
          rosdep install -y --from-paths src --ignore-src --rosdistro ${{ matrix.distribution }}
      - name: Build and test
        run: |
          source /opt/ros/${{ matrix.distribution }}/setup.bash
          colcon build
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
